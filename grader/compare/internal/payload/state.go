package payload

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// longestState is the most bytes of a word that names a state, such as "waiting for approval".
const longestState = 32

// State is what an answer says of how far some work has come: the hashes, by slot, of its leaves that are a
// plain word, a boolean, null or an empty list. Times and ids are no state, as they change by themselves,
// and neither is a number, unless it is called a status or counts up to an end.
type State struct {
	// counts holds the numbers and percentages, under slots that words does not have.
	words, counts map[uint64]uint64
}

func countSlot(l *Leaf) uint64 { return Hash(l.Slot, "count") }

func (l *Leaf) isCount() bool {
	return l.Kind == Number || l.Kind == Text && strings.HasSuffix(l.Text, "%") && len(l.Text) <= longestState
}

// finishedCounts returns the slots of the numbers that have come to their end: progress at 100 or 1,
// nothing pending, or as many done as the total beside it.
func finishedCounts(leaves []Leaf) (slots []uint64) {
	totals := map[[2]string]bool{}
	for _, l := range leaves {
		if l.Kind == Number && slices.Contains(keyWords(l.At.Key), "total") {
			totals[[2]string{l.At.Owner, l.Text}] = true
		}
	}
	for _, l := range leaves {
		if !l.isCount() {
			continue
		}
		n, err := strconv.ParseFloat(strings.TrimRight(l.Text, "% "), 64)
		named := func(wanted ...string) bool {
			return slices.ContainsFunc(keyWords(l.At.Key), func(word string) bool { return slices.Contains(wanted, word) })
		}
		done := named("done", "complete", "completed", "finished", "processed", "current", "progress")
		if err == nil && (n == 100 && (done || named("percent", "percentage", "pct")) || n == 1 && named("progress") ||
			n == 0 && named("pending", "queued", "outstanding", "running") || done && totals[[2]string{l.At.Owner, l.Text}]) {
			slots = append(slots, countSlot(&l))
		}
	}
	return slots
}

// StateOf returns the state in the leaves of a response body.
func StateOf(leaves []Leaf) State {
	state := State{map[uint64]uint64{}, map[uint64]uint64{}}
	for _, l := range leaves {
		if l.isState() {
			state.words[l.Slot] += Hash(uint64(l.Kind), l.Text)
		} else if l.isCount() {
			state.counts[countSlot(&l)] += Hash(0, l.Text)
		}
	}
	return state
}

func (l *Leaf) isState() bool {
	if l.Kind != Text && l.Kind != Document {
		return l.Kind != Digested && (l.Kind != Number || l.namesStatus())
	}
	return len(l.Text) <= longestState && !strings.ContainsAny(l.Text, "0123456789") && !l.At.NamesIDOrToken() && !LooksRandom(l.Text)
}

func (l *Leaf) namesStatus() bool { return hasSuffix(l.At.Key, "status", "state", "phase") }

// ChangedIn returns the slots that show that a later answer is in another state: the words of s that
// changed, or else the counts that finished, or else the words that are new.
func (s State) ChangedIn(later []Leaf) []uint64 {
	final := StateOf(later)
	for _, slots := range [][]uint64{slices.Collect(maps.Keys(s.words)), finishedCounts(later), slices.Collect(maps.Keys(final.words))} {
		changed := slices.DeleteFunc(slots, func(slot uint64) bool { return s.at(slot) == final.at(slot) })
		if len(changed) > 0 {
			return changed
		}
	}
	return nil
}

func (s State) at(slot uint64) uint64 { return s.words[slot] + s.counts[slot] }

// At hashes the state at some slots, together with a status.
func (s State) At(slots []uint64, status int) uint64 {
	sum := Mix(0, uint64(status))
	for _, slot := range slots {
		sum += Mix(slot, s.at(slot))
	}
	return sum
}

// StatusSlots returns the slots of the leaves that are a state by their very name.
func StatusSlots(leaves []Leaf) (slots []uint64) {
	for _, l := range leaves {
		if l.isState() && l.namesStatus() {
			slots = append(slots, l.Slot)
		}
	}
	return slots
}
