package compare

import (
	"slices"
	"strings"
)

// maxNamesakes bounds how many kinds of id with the same integer are tried at a place of unknown kind.
const maxNamesakes = 32

// twins maps recorded values to replayed ones, one to one.
type twins struct{ forward, backward map[string]string }

func newTwins() *twins { return &twins{map[string]string{}, map[string]string{}} }

func (t *twins) holds(recorded, replayed string) bool { return t.forward[recorded] == replayed }

// knows reports whether either value has a twin.
func (t *twins) knows(recorded, replayed string) bool {
	return t.forward[recorded] != "" || t.backward[replayed] != ""
}

func (t *twins) add(recorded, replayed string) {
	recorded, replayed = strings.Clone(recorded), strings.Clone(replayed)
	t.forward[recorded], t.backward[replayed] = replayed, recorded
}

// sequence is the integers of one kind, such as the ids of orders.
type sequence struct {
	*twins
	// name is that of the place where they were generated.
	name   string
	reason Reason
}

// ids is what has been learned about the values of two runs.
type ids struct {
	tokens *twins
	// sequences is by place name. A place such as "owner" may come to share that of "user".
	sequences map[string]*sequence
	// namesakes lists, for a recorded integer, the sequences in which its twin is another.
	namesakes map[string][]*sequence
	// unrelated holds the places that kept an integer which a sequence maps to another.
	unrelated map[placeAndSequence]bool
	// rivals holds, for a place that adopted a sequence, all that explain its integers so far.
	rivals map[string][]*sequence
	// moved is true once any value has a twin other than itself.
	moved bool
	// carried holds values that no rule excuses, but that later requests repeat.
	carried map[string]string
	// times holds the hashes of the times that passed, alone and in pairs.
	times map[uint64]bool
	// stamps maps the hash of a precise time and its place to the end of the call that wrote it.
	stamps map[uint64]int64
}

type placeAndSequence struct {
	place    string
	sequence *sequence
}

func newIDs() *ids {
	return &ids{
		tokens: newTwins(), sequences: map[string]*sequence{}, namesakes: map[string][]*sequence{},
		unrelated: map[placeAndSequence]bool{}, carried: map[string]string{}, times: map[uint64]bool{}, stamps: map[uint64]int64{},
		rivals: map[string][]*sequence{},
	}
}

func (k *ids) addToken(recorded, replayed string) {
	k.tokens.add(recorded, replayed)
	k.moved = k.moved || recorded != replayed
}

func (k *ids) addInteger(name string, reason Reason, recorded, replayed string) {
	s := k.sequences[name]
	if s == nil {
		s = &sequence{newTwins(), strings.Clone(name), reason}
		k.sequences[s.name] = s
	}
	s.add(recorded, replayed)
	if recorded != replayed {
		k.moved = true
		if known := k.namesakes[recorded]; len(known) < maxNamesakes {
			k.namesakes[strings.Clone(recorded)] = append(known, s)
		}
	}
}

func (k *ids) carry(recorded, replayed string) {
	if recorded != replayed && recorded != "" && replayed != "" && k.carried[recorded] == "" {
		k.carried[strings.Clone(recorded)] = strings.Clone(replayed)
	}
}

// adopt finds the sequence that explains two integers at a place that has none of its own. A
// quantity may well change from one order's id to its twin, so the place must suggest an id.
func (k *ids) adopt(at place, recorded, replayed string) *sequence {
	i := slices.IndexFunc(k.namesakes[recorded], func(s *sequence) bool {
		return s.holds(recorded, replayed) && !k.unrelated[placeAndSequence{at.name(), s}] && at.suits(s.name, recorded)
	})
	if i < 0 {
		return nil
	}
	return k.namesakes[recorded][i]
}

// reconsider narrows the sequences that a place may hold to those that explain one more pair. Two
// tables can give out the same integers for a while, so the first choice may have been wrong.
func (k *ids) reconsider(name, recorded, replayed string) {
	fitting := slices.DeleteFunc(slices.Clone(k.rivals[name]), func(s *sequence) bool { return !s.holds(recorded, replayed) })
	if len(fitting) > 0 {
		name = strings.Clone(name)
		k.rivals[name], k.sequences[name] = fitting, fitting[0]
	}
}

// translate returns what a recorded text should be in the replay.
func (k *ids) translate(s string, at place) string {
	if !k.moved && len(k.carried) == 0 {
		return s
	}
	if twin := k.twin(s, at); twin != "" {
		return twin
	}
	if span(s, isAlphanumeric) == len(s) {
		return s
	}
	var out strings.Builder
	for p := range pieces(s, k.tokens.forward) {
		out.WriteString(p.gap)
		if twin := k.twin(p.text, p.place(at)); twin != "" {
			p.text = twin
		}
		out.WriteString(p.text)
	}
	return out.String()
}

func (k *ids) twin(s string, at place) string {
	if k.namesakes[s] != nil {
		if own := k.sequences[at.name()]; own != nil && own.forward[s] != "" {
			return own.forward[s]
		}
	}
	if twin := k.tokens.forward[s]; twin != "" {
		return twin
	}
	return k.carried[s]
}
