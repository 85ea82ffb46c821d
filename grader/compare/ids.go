package compare

import (
	"slices"
	"strings"

	"shipgrade/grader/compare/internal/payload"
)

// maxSequencesOfID bounds how many kinds of id with the same integer are tried at a location of unknown kind.
const maxSequencesOfID = 32

// valueMap maps recorded values to replayed ones, one to one.
type valueMap struct{ forward, backward map[string]string }

func newValueMap() *valueMap { return &valueMap{map[string]string{}, map[string]string{}} }

func (t *valueMap) maps(recorded, replayed string) bool {
	return replayed != "" && t.forward[recorded] == replayed
}

// hasEither reports whether either value has a counterpart.
func (t *valueMap) hasEither(recorded, replayed string) bool {
	return t.forward[recorded] != "" || t.backward[replayed] != ""
}

func (t *valueMap) add(recorded, replayed string) {
	recorded, replayed = strings.Clone(recorded), strings.Clone(replayed)
	t.forward[recorded], t.backward[replayed] = replayed, recorded
}

// sequence is the integers of one kind, such as the ids of orders.
type sequence struct {
	*valueMap
	// name is that of the location where they were generated.
	name   string
	reason Reason
}

// idMapping is what has been learned about the values of two runs.
type idMapping struct {
	tokens *valueMap
	// sequences is by location name. A location such as "owner" may come to share that of "user".
	sequences map[string]*sequence
	// sequencesOf lists, for a recorded integer, the sequences in which its counterpart is another.
	sequencesOf map[string][]*sequence
	// unrelated holds the locations that kept an integer which a sequence maps to another.
	unrelated map[binding]bool
	// alternatives holds, for a location that adopted a sequence, all that explain its integers so far.
	alternatives map[string][]*sequence
	// anyDiffers is true once any value has a counterpart other than itself.
	anyDiffers bool
	// carried holds values that no rule excuses, but that later requests repeat.
	carried map[string]string
	// times holds the hashes of the times that passed, alone and in pairs.
	times map[uint64]bool
	// stamps maps the hash of a precise time and its location to the end of the call that wrote it.
	stamps map[uint64]int64
	// shifts holds by how many seconds the times that passed lie apart.
	shifts map[int64]bool
	// These hold what later requests proved: places, and the hashes of recorded tokens and of pairs of integers.
	generators               map[generator]bool
	usedTokens, usedIntegers map[uint64]bool
	// ends is of the tokens, and nil until it is needed. SecretEnds is of what stood for a placeholder.
	ends, secretEnds tokenEnds
}

type binding struct {
	location string
	sequence *sequence
}

func newIDMapping() *idMapping {
	return &idMapping{
		tokens: newValueMap(), sequences: map[string]*sequence{}, sequencesOf: map[string][]*sequence{},
		unrelated: map[binding]bool{}, carried: map[string]string{}, times: map[uint64]bool{}, stamps: map[uint64]int64{},
		alternatives: map[string][]*sequence{}, shifts: map[int64]bool{}, generators: map[generator]bool{}, usedIntegers: map[uint64]bool{},
		usedTokens: map[uint64]bool{}, secretEnds: tokenEnds{},
	}
}

func (k *idMapping) addToken(recorded, replayed string) {
	k.tokens.add(recorded, replayed)
	if k.ends != nil {
		k.ends.add(strings.Clone(recorded), k.tokens.forward[recorded])
	}
	k.anyDiffers = k.anyDiffers || recorded != replayed
}

func (k *idMapping) addInteger(name string, reason Reason, recorded, replayed string) {
	s := k.sequences[name]
	if s == nil {
		s = &sequence{newValueMap(), strings.Clone(name), reason}
		k.sequences[s.name] = s
	}
	s.add(recorded, replayed)
	if recorded != replayed {
		k.anyDiffers = true
		if known := k.sequencesOf[recorded]; len(known) < maxSequencesOfID {
			k.sequencesOf[strings.Clone(recorded)] = append(known, s)
		}
	}
}

func (k *idMapping) carry(recorded, replayed string) {
	if recorded != replayed && recorded != "" && replayed != "" && k.carried[recorded] == "" {
		k.carried[strings.Clone(recorded)] = strings.Clone(replayed)
	}
}

// explains reports whether two integers are counterparts in any sequence.
func (k *idMapping) explains(recorded, replayed string) bool {
	return slices.ContainsFunc(k.sequencesOf[recorded], func(s *sequence) bool { return s.maps(recorded, replayed) })
}

// adopt finds the sequence that explains two integers at a location that has none of its own. A
// quantity may well change from one order's id to its counterpart, so the location must suggest an id.
func (k *idMapping) adopt(at payload.Location, recorded, replayed string) *sequence {
	i := slices.IndexFunc(k.sequencesOf[recorded], func(s *sequence) bool {
		return s.maps(recorded, replayed) && !k.unrelated[binding{at.Name(), s}] && at.Suggests(s.name, recorded)
	})
	if i < 0 {
		return nil
	}
	return k.sequencesOf[recorded][i]
}

// narrow narrows the sequences that a location may hold to those that explain one more pair. Two
// tables can give out the same integers for a while, so the first choice may have been wrong.
func (k *idMapping) narrow(name, recorded, replayed string) {
	fitting := slices.DeleteFunc(slices.Clone(k.alternatives[name]), func(s *sequence) bool { return !s.maps(recorded, replayed) })
	if len(fitting) > 0 {
		name = strings.Clone(name)
		k.alternatives[name], k.sequences[name] = fitting, fitting[0]
	}
}

// translate returns what a recorded text should be in the replay.
func (k *idMapping) translate(s string, at payload.Location) string {
	if !k.anyDiffers && len(k.carried) == 0 {
		return s
	}
	if counterpart := k.lookUp(s, at); counterpart != "" {
		return counterpart
	}
	if payload.PrefixLength(s, payload.IsAlphanumeric) == len(s) {
		return s
	}
	var out strings.Builder
	for p := range payload.SplitWords(s, k.tokens.forward) {
		out.WriteString(p.Gap)
		if counterpart := k.lookUp(p.Text, p.Location(at)); counterpart != "" {
			p.Text = counterpart
		}
		out.WriteString(p.Text)
	}
	return out.String()
}

func (k *idMapping) lookUp(s string, at payload.Location) string {
	if k.sequencesOf[s] != nil {
		if own := k.sequences[at.Name()]; own != nil && own.forward[s] != "" {
			return own.forward[s]
		}
	}
	if counterpart := k.tokens.forward[s]; counterpart != "" {
		return counterpart
	}
	return k.carried[s]
}
