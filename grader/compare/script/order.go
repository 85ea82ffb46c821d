package script

import (
	"bytes"
	"cmp"
	"maps"
	"net/http"
	"slices"

	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/payload"
)

// A recording does not say what a write changes, so by default a write waits for every call before
// it, and a read for every write before it. The exception is a chain: the calls about things that
// the recording itself created, if nothing in their answers comes from elsewhere. Chains run side
// by side, each in that order within itself.

// order fills After and Needs. Sent holds a hash of each field of the requests, with its key.
func (s *Script) order(sent map[uint64]bool) {
	chains := s.chains(sent)
	type chain struct {
		write int // the last, counted from 1
		reads []int
	}
	within := map[int]*chain{}
	// Each is a count of steps: up to the last write outside a chain, any write, and a read outside a chain.
	var barrier, written, read int
	for i := range s.Steps {
		step := &s.Steps[i]
		step.Needs = s.origins(step)
		safe, own := !step.Writes(), within[chains[i]]
		if own == nil && chains[i] != noStep {
			own = &chain{}
			within[chains[i]] = own
		}
		switch {
		case own == nil && !safe && barrier == i && i > 0 && !step.alone && isSameCall(step, &s.Steps[i-1]):
			step.After, barrier, written = s.Steps[i-1].After, i+1, i+1
		case own == nil && !safe, step.alone:
			step.After, barrier, written = i, i+1, i+1
		case own == nil:
			step.After, read = written, i+1
		default:
			if own.write > 0 {
				step.Needs = append(step.Needs, own.write-1)
			}
			if safe {
				step.After, own.reads = barrier, append(own.reads, i)
			} else {
				step.After, step.Needs, written = max(barrier, read), append(step.Needs, own.reads...), i+1
				*own = chain{write: i + 1}
			}
		}
	}
	s.keepChangingReadsInOrder()
	for i := range s.Steps {
		step := &s.Steps[i]
		slices.Sort(step.Needs)
		step.Needs = slices.DeleteFunc(slices.Compact(step.Needs), func(need int) bool { return need < step.After })
	}
}

// Loosen drops all order but that a step waits for the values that it carries.
func (s *Script) Loosen() {
	for i := range s.Steps {
		s.Steps[i].After, s.Steps[i].Needs = 0, s.origins(&s.Steps[i])
	}
}

// origins returns the steps that issue the values in a step's request, each once.
func (s *Script) origins(step *Step) (steps []int) {
	for value := range step.uses {
		if origin := s.values[value].step; origin != noStep {
			steps = append(steps, origin)
		}
	}
	slices.Sort(steps)
	return slices.Compact(steps)
}

// isSameCall reports whether nothing would show if two calls traded places.
func isSameCall(first, second *Step) bool {
	if first.target != second.target || first.call.Body != second.call.Body {
		return false
	}
	a, b := first.Recorded(), second.Recorded()
	return a.Method == b.Method && a.URL.RequestURI() == b.URL.RequestURI() && a.Status == b.Status && bytes.Equal(a.Request.Body, b.Request.Body) &&
		bytes.Equal(a.Response.Body, b.Response.Body) && maps.EqualFunc(a.Request.Header, b.Request.Header, slices.Equal) &&
		a.Response.BodyKnown && a.Response.Header["Location"] == nil && a.Response.Header["Set-Cookie"] == nil && !IsSafe(a.Method)
}

// keepChangingReadsInOrder is for a read that changes something itself, such as a counter: if its
// answers differ with no write between them, they come in the recorded order.
func (s *Script) keepChangingReadsInOrder() {
	runs := map[uint64][]int{}
	settle := func() {
		for _, run := range runs {
			first := s.Steps[run[0]].call
			if slices.ContainsFunc(run, func(i int) bool { return s.Steps[i].call.Body != first.Body || s.Steps[i].call.Status != first.Status }) {
				for k := 1; k < len(run); k++ {
					s.Steps[run[k]].Needs = append(s.Steps[run[k]].Needs, run[k-1])
				}
			}
		}
		runs = map[uint64][]int{}
	}
	for i := range s.Steps {
		if step := &s.Steps[i]; IsSafe(step.Method) {
			runs[step.target] = append(runs[step.target], i)
		} else if step.After == i {
			settle()
		}
	}
	settle()
}

// chains returns, for each step, the first step of its chain, or noStep.
func (s *Script) chains(sent map[uint64]bool) []int {
	roots := slices.Repeat([]int{noStep}, len(s.Steps))
	if s.reusesIDs || !slices.ContainsFunc(s.Steps, func(step Step) bool { return step.call.Creates() }) {
		return roots
	}
	var root func(int) int
	root = func(i int) int {
		if roots[i] != i {
			roots[i] = root(roots[i])
		}
		return roots[i]
	}
	join := func(a, b int) {
		if roots[b] != noStep {
			a, b = root(a), root(b)
			roots[max(a, b)] = min(a, b)
		}
	}
	contained, listed := s.selfContained(sent)
	// A name that a change or a deletion set free may be taken again, but not before.
	freed := map[uint64]int{}
	for i := range s.Steps {
		step := &s.Steps[i]
		subject := s.subject(step)
		creation := subject == noStep && step.call.Creates() && s.generates(i)
		if i <= listed || !contained[i] || !step.call.Succeeded() || !creation && (subject == noStep || roots[subject] == noStep) {
			continue
		}
		roots[i] = i
		for _, origin := range s.origins(step) {
			join(i, origin)
		}
		if IsSafe(step.Method) {
			continue
		}
		if len(freed) > 0 {
			for _, name := range s.namesIn(i) {
				if by, found := freed[name]; found {
					join(i, by)
				}
			}
		}
		if !creation {
			for _, name := range s.namesIn(subject) {
				freed[name] = i
			}
		}
	}
	for i := range roots {
		if roots[i] != noStep {
			root(i)
		}
	}
	return roots
}

// subject returns the step that created what a step's path names, or noStep.
func (s *Script) subject(step *Step) int {
	for _, h := range step.variables {
		if origin := s.values[h.fills[0].value].step; h.name == pathSection && origin != noStep && s.Steps[origin].call.Creates() {
			return origin
		}
	}
	return noStep
}

func (s *Script) generates(i int) bool {
	return len(s.Steps[i].issues) > 0 || slices.ContainsFunc(s.answer(i), func(l payload.Leaf) bool {
		origin := s.run.OriginOf(l)
		return origin != callstore.NoCall && &s.run.Calls[origin] == s.Steps[i].call
	})
}

func (s *Script) namesIn(i int) (names []uint64) {
	for _, f := range s.Steps[i].fields() {
		if f.Part == payload.InBody && f.Kind != payload.Number {
			names = append(names, payload.Hash(0, f.At.Key+"="+f.Text))
		}
	}
	return names
}

// selfContained tells the steps in whose answer each value is generated, was sent by some request,
// or is the same in all answers. Any other, such as the stock that is left, may depend on the order
// of the writes. So does a list: listed is the last step that may show one of several things.
func (s *Script) selfContained(sent map[uint64]bool) (contained []bool, listed int) {
	listed = noStep
	first, varies, unexplained := map[uint64]uint64{}, map[uint64]bool{}, make([][]uint64, len(s.Steps))
	for i, call := range s.answers() {
		step, slots := &s.Steps[i], map[uint64]bool{}
		for _, l := range call.leaves {
			if l.Part != payload.InBody {
				continue
			}
			if (slots[l.Slot] || l.Kind == payload.Document && s.run.OriginOf(l) != callstore.NoCall) && s.subject(step) == noStep && !s.generates(i) {
				listed = i
			}
			slots[l.Slot] = true
			if l.At.IsID() || l.MayDiffer(step.call.Start) || s.run.Serials[l.Slot] || sent[payload.Hash(0, l.At.Key, l.Text)] {
				continue
			}
			slot, text := payload.Mix(l.Slot, uint64(step.call.Status)), payload.Hash(0, l.Text)
			if _, known := first[slot]; !known {
				first[slot] = text
			}
			varies[slot], unexplained[i] = varies[slot] || first[slot] != text, append(unexplained[i], slot)
		}
	}
	for _, slots := range unexplained {
		contained = append(contained, !slices.ContainsFunc(slots, func(slot uint64) bool { return varies[slot] }))
	}
	return contained, listed
}

// sortSteps puts the steps in start order. That does not give the order of a read and a creation
// that ran at the same time: the read came second if its answer shows what was created.
func (s *Script) sortSteps() {
	calls, ranks := s.run.Calls, make([]float64, len(s.Steps))
	for i := range calls {
		c := &calls[i]
		ranks[c.Number] = float64(i)
		if len(s.run.Origins) == 0 || i+1 == len(calls) || !c.Overlaps(&calls[i+1]) || !IsSafe(s.Steps[c.Number].Method) {
			continue
		}
		for _, l := range s.answer(int(c.Number)) {
			if origin := s.run.OriginOf(l); origin > i && c.Overlaps(&calls[origin]) {
				ranks[c.Number] = max(ranks[c.Number], float64(origin)+0.5)
			}
		}
	}
	slices.SortFunc(s.Steps, func(a, b Step) int {
		return cmp.Or(cmp.Compare(ranks[a.Number], ranks[b.Number]), cmp.Compare(a.call.Start, b.call.Start), a.Number-b.Number)
	})
}

// IsSafe reports whether a method only reads.
func IsSafe(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}
