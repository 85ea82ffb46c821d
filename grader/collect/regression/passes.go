package regression

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shipgrade/grader/collect"
	"shipgrade/grader/compare"
	"shipgrade/grader/wording"
)

// passes holds the passes of a replayer that are under way. Each is judged when it is whole, and
// then dropped, so memory does not grow with their number.
type passes struct {
	open map[passID]*pass
	// judged counts the passes, and first and later the failed calls of the first and of the others.
	judged, first, later int64
}

var (
	errOtherRecording = errors.New("the file is the replay of another recording, or of another --origin of this one")
	errMixedTraffic   = errors.New("a saved replay and other traffic cannot both be compared with one recording")
)

func (p *passes) any() bool { return p.judged > 0 || len(p.open) > 0 }

type passID struct {
	file   *collect.Source
	number int
}

type pass struct {
	*compare.Pass
	made int
	// broken holds the calls by the number of the recorded one, and is nil once any got a usable answer.
	broken map[int]brokenCall
}

func (t *Traffic) addToPass(c *collect.Call, file *collect.Source) error {
	if t.comparison.Replay.Len() > 0 {
		return errMixedTraffic
	}
	id := passID{file, c.Replay.Pass}
	p := t.passes.open[id]
	if p == nil {
		p = &pass{Pass: t.comparison.NewPass(), broken: map[int]brokenCall{}}
		t.passes.open[id] = p
	}
	if !strings.HasPrefix(c.Endpoint, c.Method+" ") || !p.Add(c.Replay.Of, c.Exchange) {
		return errOtherRecording
	}
	if p.broken != nil && isBroken(c.Exchange) {
		p.broken[c.Replay.Of] = newBrokenCall(c.Exchange, t.run.RecordedNames[c.Replay.Of].Value())
	} else {
		p.broken = nil
	}
	p.made++
	if p.made < t.run.Calls[collect.Recording] {
		return nil
	}
	return t.judgePass(id)
}

func (t *Traffic) judgePass(id passID) error {
	p := t.passes.open[id]
	delete(t.passes.open, id)
	failed := &t.passes.later
	t.passes.judged++
	if id.number == 1 {
		failed = &t.passes.first
	}
	before := t.sum.total - t.sum.passed
	for result := range p.Results() {
		var broken *brokenCall
		name := t.run.RecordedNames[result.Recorded].Value()
		if call, found := p.broken[result.Recorded]; found {
			broken = new(call)
		}
		if err := t.sum.add(&result, name, broken); err != nil {
			return err
		}
	}
	*failed += t.sum.total - t.sum.passed - before
	return nil
}

// finishPasses judges the passes that were cut short, whose missing calls fail.
func (t *Traffic) finishPasses(n *collect.Notices) error {
	for _, id := range slices.SortedFunc(maps.Keys(t.passes.open), func(a, b passID) int {
		return cmp.Or(cmp.Compare(a.file.Name, b.file.Name), a.number-b.number)
	}) {
		if err := t.judgePass(id); err != nil {
			return err
		}
	}
	if p := t.passes; p.later > p.first*(p.judged-1) {
		n.Add(fmt.Sprintf("The first pass failed %s, and the later ones more. Each pass is compared with the recording, "+
			"so what an earlier pass left in the service counts as a difference.", wording.Plural(p.first, "call")))
	}
	return nil
}
