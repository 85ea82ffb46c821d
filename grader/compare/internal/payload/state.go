package payload

import (
	"maps"
	"slices"
	"strings"
)

// longestState is the most bytes of a word that names a state, such as "waiting for approval".
const longestState = 32

// State is what an answer says of how far some work has come: the hashes, by slot, of its leaves that are a
// plain word, a boolean, null or an empty list. Numbers, times and ids are no state, as they change by themselves.
type State map[uint64]uint64

// StateOf returns the state in the leaves of a response body.
func StateOf(leaves []Leaf) State {
	state := State{}
	for _, l := range leaves {
		if l.isState() {
			state[l.Slot] += Hash(uint64(l.Kind), l.Text)
		}
	}
	return state
}

func (l *Leaf) isState() bool {
	if l.Kind != Text && l.Kind != Document {
		return l.Kind != Number && l.Kind != Digested
	}
	return len(l.Text) <= longestState && !strings.ContainsAny(l.Text, "0123456789") && !l.At.NamesIDOrToken() && !LooksRandom(l.Text)
}

// ChangedIn returns the slots of s at which a later state is another.
func (s State) ChangedIn(later State) []uint64 {
	return slices.DeleteFunc(slices.Collect(maps.Keys(s)), func(slot uint64) bool { return s[slot] == later[slot] })
}

// At hashes the state at some slots, together with a status.
func (s State) At(slots []uint64, status int) uint64 {
	sum := Mix(0, uint64(status))
	for _, slot := range slots {
		sum += Mix(slot, s[slot])
	}
	return sum
}

// StatusSlots returns the slots of the leaves that are a state by their very name.
func StatusSlots(leaves []Leaf) (slots []uint64) {
	for _, l := range leaves {
		if l.isState() && hasSuffix(l.At.Key, "status", "state", "phase") {
			slots = append(slots, l.Slot)
		}
	}
	return slots
}
