package compare

import (
	"slices"
	"strconv"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/config"
)

type purpose int

const (
	// trying counts differences and changes nothing.
	trying purpose = iota
	// learning takes in the values that a POST generated.
	learning
	judging
)

// diff is the comparison of two responses.
type diff struct {
	*matching
	purpose      purpose
	index        int // of the recorded call
	ours, theirs *fullCall
	rules        []config.IgnoredPath
	path         []step
	// work is how many more values may be visited in trials.
	work int
	// sentByBoth holds the values that both requests have. It is filled when first needed.
	sentByBoth map[string]bool
	// secretsSent masks the credentials of both requests. It is made when first needed.
	secretsSent *strings.Replacer

	failures    int
	differences []Difference
	excused     []Excuse
	listed      map[[2]string]bool
}

func (m *matching) newDiff(i, j int, p purpose) *diff {
	a, b := &m.recorded.calls[i], &m.replayed.calls[j]
	d := &diff{matching: m, purpose: p, index: i, ours: m.recorded.unpack(a), theirs: m.replayed.unpack(b)}
	for _, rule := range m.ignored {
		if m.appliesTo(rule, a) {
			d.rules = append(d.rules, rule)
		}
	}
	return d
}

func statusText(c *call) string {
	if c.status == 0 {
		return "no response"
	}
	return strconv.Itoa(int(c.status))
}

func (d *diff) bodiesKnown() bool { return d.ours.bodyKnown && d.theirs.bodyKnown }

// unverifiable reports whether too little of the run shows what the endpoint answers. Captures drop
// a body here and there, and binary ones as a rule, but one that drops most of them proves nothing.
func (d *diff) unverifiable() bool {
	if d.theirs.bodyKnown || !d.ours.succeeded() || d.replayed.bodiesKept[d.theirs.name] >= 0 || d.ignoredHere() {
		return false
	}
	recorded := d.recorded.bodyOf(d.ours.call)
	return recorded != "" && !strings.HasPrefix(recorded, digestMark)
}

func (d *diff) calls() {
	switch {
	case d.ours.status != d.theirs.status:
		was, is := statusText(d.ours.call), statusText(d.theirs.call)
		d.failures++
		d.differences = []Difference{{Check: CheckStatusChanged, Field: was + " → " + is, recorded: was, replayed: is}}
	case d.unverifiable():
		d.report(CheckBodyNotCaptured, &value{kind: document, text: "a body"}, &value{kind: document, text: "left out"})
	case d.ours.body != d.theirs.body || d.ids.anyDiffers:
		d.responses()
	}
}

// learn takes the generated values from the body and the headers. Headers are never judged.
func (d *diff) learn() {
	d.responses()
	theirs := map[uint64]leaf{}
	for _, l := range d.theirs.responseHeaderLeaves() {
		theirs[l.slot] = l
	}
	for _, l := range d.ours.responseHeaderLeaves() {
		if other, ok := theirs[l.slot]; ok {
			d.scalars(l, other.text)
		}
	}
}

func (d *diff) responses() {
	if !d.bodiesKnown() {
		return
	}
	ours, theirs := d.recorded.bodyOf(d.ours.call), d.replayed.bodyOf(d.theirs.call)
	a, b := parse(ours, d.ours.responseType), parse(theirs, d.theirs.responseType)
	d.work = 4 * maxTrials * (len(ours) + len(theirs))
	d.values(&a, &b, location{owner: d.ours.resource}, hash(0, d.ours.name))
}

// values compares what both sides have at the current path. Slot is as in a leaf.
func (d *diff) values(a, b *value, at location, slot uint64) {
	d.work--
	if d.ignoredHere() {
		if d.purpose == learning && a.kind == b.kind {
			d.sameKind(a, b, at, slot)
		} else if d.purpose == judging && !identical(a, b) {
			d.excuse(Ignored)
		}
		return
	}
	switch {
	case a.kind == b.kind:
		d.sameKind(a, b, at, slot)
	case concealsNumber(a, b), concealsNumber(b, a):
		d.excuse(Concealed)
	case len(d.path) == 0:
		d.report(CheckBodyChanged, a, b)
	default:
		d.report(CheckTypeChanged, a, b)
	}
}

func (d *diff) sameKind(a, b *value, at location, slot uint64) {
	switch a.kind {
	case object:
		d.objects(a, b, at.members(a), slot)
	case list:
		d.lists(a, b, at.element(), mix(slot, 0))
	case document:
		d.documents(a, b, at)
	case digested:
		if a.text != b.text && !d.noisy() {
			d.report(CheckBodyChanged, a, b)
		}
	default:
		d.recordVerdict(d.scalars(leaf{a.text, at, slot, a.kind, inBody}, b.text), CheckValueChanged, a, b)
	}
}

// recordVerdict records a verdict on two values at the current path.
func (d *diff) recordVerdict(v verdict, check string, a, b *value) {
	switch {
	case v.fails && !d.noisy():
		if made := d.report(check, a, b); made != nil {
			made.WrongID = v.wrongID
		}
	case !v.fails && v.reason != "":
		d.excuse(v.reason)
		// The second reference run may have met the rule by luck.
		if v.reason == Time && d.foundNoise != nil && d.purpose == judging {
			d.foundNoise[d.position()] = true
		}
	}
}

// noisy is asked about a changed value, and reports whether it changed between the reference runs too.
func (d *diff) noisy() bool {
	if d.foundNoise != nil && d.purpose == judging {
		d.foundNoise[d.position()] = true
	}
	if len(d.noise) == 0 || !d.noise[d.position()] {
		return false
	}
	d.excuse(Noise)
	return true
}

// documents compares text line by line and tag by tag, so that noise in one excuses no other.
func (d *diff) documents(a, b *value, at location) {
	ours, theirs := chunks(a.text), chunks(b.text)
	if len(ours) != len(theirs) {
		d.report(CheckBodyChanged, a, b)
		return
	}
	for i := range ours {
		d.path = append(d.path, step{index: i, kind: chunkStep})
		d.recordVerdict(d.scalars(leaf{text: ours[i], at: at, kind: document, part: inBody}, theirs[i]), CheckBodyChanged, a, b)
		d.path = d.path[:len(d.path)-1]
	}
}

func chunks(s string) (all []string) {
	for s != "" {
		end := 1 + strings.IndexAny(s[1:], "\n<")
		if end == 0 {
			end = len(s)
		}
		all, s = append(all, s[:end]), s[end:]
	}
	return all
}

// identical compares with no rule but that key order does not count.
func identical(a, b *value) bool {
	if a.kind != b.kind || a.text != b.text || len(a.items) != len(b.items) {
		return false
	}
	ours, theirs := a.items, b.items
	if a.kind == object {
		byKey := func(x, y value) int { return strings.Compare(x.key, y.key) }
		ours, theirs = slices.SortedStableFunc(slices.Values(ours), byKey), slices.SortedStableFunc(slices.Values(theirs), byKey)
	}
	return slices.EqualFunc(ours, theirs, func(x, y value) bool { return x.key == y.key && identical(&x, &y) })
}

// report adds a difference at the current path and returns it, unless it is listed already or
// the purpose is not to judge. A nil value is one that is absent.
func (d *diff) report(check string, a, b *value) *Difference {
	if check != grader.CheckFieldAdded {
		d.failures++
	}
	field, isNew := d.listOnce(check)
	if !isNew {
		return nil
	}
	quoted := check != CheckBodyChanged
	d.differences = append(d.differences, Difference{
		Check: check, Field: field, secret: d.secretHere(),
		recorded: d.withoutSecretsSent(describe(a, quoted)), replayed: d.withoutSecretsSent(describe(b, quoted)),
	})
	return &d.differences[len(d.differences)-1]
}

func (d *diff) excuse(reason Reason) {
	if field, isNew := d.listOnce(string(reason)); isNew {
		d.excused = append(d.excused, Excuse{field, reason})
	}
}

func (d *diff) listOnce(what string) (field string, isNew bool) {
	if d.purpose != judging || d.foundNoise != nil {
		return "", false
	}
	if d.listed == nil {
		d.listed = map[[2]string]bool{}
	}
	field = d.field()
	isNew = !d.listed[[2]string{what, field}]
	d.listed[[2]string{what, field}] = true
	return field, isNew
}
