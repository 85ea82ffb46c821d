package compare

import (
	"slices"
	"strconv"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/config"
)

type purpose int

const (
	// trying counts differences and changes nothing.
	trying purpose = iota
	// learning takes in the values that a call generated.
	learning
	judging
)

// diff is the comparison of two responses.
type diff struct {
	*matching
	purpose      purpose
	index        int // of the recorded call
	ours, theirs *callstore.FullCall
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
	a, b := &m.recorded.Calls[i], &m.replayed.Calls[j]
	d := &diff{matching: m, purpose: p, index: i, ours: m.recorded.Unpack(a), theirs: m.replayed.Unpack(b)}
	for _, rule := range m.ignored {
		if m.appliesTo(rule, a) {
			d.rules = append(d.rules, rule)
		}
	}
	return d
}

func statusText(c *callstore.Call) string {
	if c.Status == 0 {
		return "no response"
	}
	return strconv.Itoa(int(c.Status))
}

func (d *diff) bodiesKnown() bool { return d.ours.BodyKnown && d.theirs.BodyKnown }

// unverifiable reports whether too little of the run shows what the endpoint answers. Captures drop
// a body here and there, and binary ones as a rule, but one that drops most of them proves nothing.
func (d *diff) unverifiable() bool {
	if d.theirs.BodyKnown || !d.ours.Succeeded() || d.replayed.BodiesKept[d.theirs.Name] >= 0 || d.ignoredHere() {
		return false
	}
	recorded := d.recorded.BodyOf(d.ours.Call)
	return recorded != "" && !strings.HasPrefix(recorded, payload.DigestMark)
}

func (d *diff) calls() {
	switch {
	case d.ours.Status != d.theirs.Status:
		was, is := statusText(d.ours.Call), statusText(d.theirs.Call)
		d.failures++
		d.differences = []Difference{{Check: CheckStatusChanged, Field: was + " → " + is, recorded: was, replayed: is}}
	case d.unverifiable():
		d.report(CheckBodyNotCaptured, &payload.Value{Kind: payload.Document, Text: "a body"}, &payload.Value{Kind: payload.Document, Text: "left out"})
	case d.ours.Body != d.theirs.Body || d.ids.anyDiffers:
		d.responses()
	}
	d.headers()
}

// learn takes the generated values from the body and the headers.
func (d *diff) learn() {
	if d.ours.Generates() || d.ours.Body != d.theirs.Body {
		d.responses()
	} else if d.ours.SameHeaders(d.theirs) {
		return
	}
	theirs := map[uint64]payload.Leaf{}
	for _, l := range d.theirs.ResponseHeaderLeaves() {
		theirs[l.Slot] = l
	}
	for _, l := range d.ours.ResponseHeaderLeaves() {
		if other, ok := theirs[l.Slot]; ok {
			d.scalars(l, other.Text)
		}
	}
}

func (d *diff) responses() {
	if !d.bodiesKnown() {
		return
	}
	ours, theirs := d.recorded.BodyOf(d.ours.Call), d.replayed.BodyOf(d.theirs.Call)
	a, b := payload.Parse(ours, d.ours.ResponseType), payload.Parse(theirs, d.theirs.ResponseType)
	d.work = 4 * maxTrials * (len(ours) + len(theirs))
	d.values(&a, &b, payload.Location{Owner: d.ours.Resource}, payload.Hash(0, d.ours.Name))
}

// values compares what both sides have at the current path. Slot is as in a leaf.
func (d *diff) values(a, b *payload.Value, at payload.Location, slot uint64) {
	d.work--
	if d.ignoredHere() {
		if d.purpose == learning && a.Kind == b.Kind {
			d.sameKind(a, b, at, slot)
		} else if d.purpose == judging && !identical(a, b) {
			d.excuse(Ignored)
		}
		return
	}
	switch {
	case a.Kind == b.Kind:
		d.sameKind(a, b, at, slot)
	case concealsNumber(a, b), concealsNumber(b, a):
		d.excuse(Concealed)
	case len(d.path) == 0:
		d.report(CheckBodyChanged, a, b)
	default:
		d.report(CheckTypeChanged, a, b)
	}
}

func (d *diff) sameKind(a, b *payload.Value, at payload.Location, slot uint64) {
	switch a.Kind {
	case payload.Object:
		d.objects(a, b, at.Members(a), slot)
	case payload.List:
		d.lists(a, b, at.Element(), payload.Mix(slot, 0))
	case payload.Document:
		d.documents(a, b, at)
	case payload.Digested:
		d.recordVerdict(d.judge(payload.Leaf{Text: a.Text, Kind: a.Kind}, b.Text), CheckBodyChanged, a, b)
	default:
		d.recordVerdict(d.judge(payload.Leaf{Text: a.Text, At: at, Slot: slot, Kind: a.Kind, Part: payload.InBody}, b.Text), CheckValueChanged, a, b)
	}
}

// judge applies every rule to two values at the current path.
func (d *diff) judge(l payload.Leaf, replayed string) verdict {
	return d.withNoise(d.scalars(l, replayed), l, replayed)
}

// recordVerdict records a verdict on two values at the current path.
func (d *diff) recordVerdict(v verdict, check string, a, b *payload.Value) {
	if v.fails {
		if made := d.report(check, a, b); made != nil {
			made.WrongID = v.wrongID
		}
	} else if v.reason != "" {
		d.excuse(v.reason)
	}
}

// documents compares text line by line and tag by tag, so that noise in one excuses no other.
func (d *diff) documents(a, b *payload.Value, at payload.Location) {
	ours, theirs := chunks(a.Text), chunks(b.Text)
	failed, doneOurs, doneTheirs := false, 0, 0
	for i := range min(len(ours), len(theirs)) {
		d.path = append(d.path, step{index: i, kind: chunkStep})
		v, shown := d.judge(payload.Leaf{Text: ours[i], At: at, Kind: payload.Document, Part: payload.InBody}, theirs[i]), b
		if v.fails && !failed {
			// What passed before it is shown as recorded, so the excerpts start at this difference.
			failed, shown = true, &payload.Value{Kind: payload.Document, Text: a.Text[:doneOurs] + b.Text[doneTheirs:]}
		}
		d.recordVerdict(v, CheckBodyChanged, a, shown)
		d.path = d.path[:len(d.path)-1]
		if failed && len(ours) != len(theirs) {
			return
		}
		doneOurs, doneTheirs = doneOurs+len(ours[i]), doneTheirs+len(theirs[i])
	}
	if len(ours) != len(theirs) {
		d.report(CheckBodyChanged, a, &payload.Value{Kind: payload.Document, Text: a.Text[:doneOurs] + b.Text[doneTheirs:]})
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
func identical(a, b *payload.Value) bool {
	if a.Kind != b.Kind || a.Text != b.Text || len(a.Items) != len(b.Items) {
		return false
	}
	ours, theirs := a.Items, b.Items
	if a.Kind == payload.Object {
		byKey := func(x, y payload.Value) int { return strings.Compare(x.Key, y.Key) }
		ours, theirs = slices.SortedStableFunc(slices.Values(ours), byKey), slices.SortedStableFunc(slices.Values(theirs), byKey)
	}
	return slices.EqualFunc(ours, theirs, func(x, y payload.Value) bool { return x.Key == y.Key && identical(&x, &y) })
}

// report adds a difference at the current path and returns it, unless it is listed already or
// the purpose is not to judge. A nil value is one that is absent.
func (d *diff) report(check string, a, b *payload.Value) *Difference {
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
		recorded: d.withoutSecretsSent(payload.Describe(a, quoted)), replayed: d.withoutSecretsSent(payload.Describe(b, quoted)),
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
