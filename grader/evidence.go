package grader

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/fields"
	"shipgrade/grader/linemap"
	"shipgrade/grader/testhistory"
	"shipgrade/grader/wording"
)

// MaxSources and MaxNotices are the bounds in the tags of Evidence.
const (
	MaxSources = 20_000
	MaxNotices = 1000
)

// Evidence is what a run hands to grading: its measurements, and where they came from.
type Evidence struct {
	Measurements *Measurements `json:"measurements,omitzero" validate:"-"`
	Sources      []Source      `json:"sources" validate:"max=20000,dive"`
	// Notices are things the reader of a report should know about its evidence. They move no letter.
	Notices []string `json:"notices" validate:"max=1000"`
	// Tests lists every test that ran or was skipped, for their history. No report repeats it.
	Tests []testhistory.Suite `json:"tests,omitempty" validate:"-"`
	// Lines is what a shard's Code coverage was counted from, so that shards merge by line. No report repeats it.
	Lines *linemap.Map `json:"lines,omitzero" validate:"-"`
}

// Source is one file that was read.
type Source struct {
	Name     string   `json:"name" validate:"required"`
	Kind     string   `json:"kind" validate:"required,max=100"`
	Bytes    int64    `json:"bytes" validate:"gte=0"`
	Families []Family `json:"families" validate:"max=100"` // those it fed
}

// Normalize is Measurements.Normalize for the whole evidence: it also masks names and notices.
func (e *Evidence) Normalize() error {
	for i := range e.Sources {
		source := &e.Sources[i]
		source.Name, source.Kind = wording.CleanName(source.Name), wording.CleanName(source.Kind)
		slices.SortFunc(source.Families, func(a, b Family) int { return a.place() - b.place() })
	}
	for i, notice := range e.Notices {
		e.Notices[i] = wording.CleanName(notice)
	}
	problems := fields.Check(e)
	for i, source := range e.Sources {
		if slices.ContainsFunc(source.Families, func(f Family) bool { return f.info() == nil }) {
			problems.Add(fmt.Sprintf("sources.%d.families", i), "must hold only the names of families")
		}
	}
	if err := e.cleanLines(); err != nil {
		problems.Add("lines", err.Error())
	}
	if len(problems) > 0 || e.Measurements == nil {
		return problems.Err()
	}
	return cmp.Or(testhistory.Normalize(e.Tests), e.Measurements.Normalize())
}

// cleanLines checks the lines, and masks their paths as those of findings are.
func (e *Evidence) cleanLines() error {
	if e.Lines == nil {
		return nil
	}
	clean := &linemap.Map{OfChange: e.Lines.OfChange, Commit: commitHash.FindString(e.Lines.Commit)}
	for path, f := range e.Lines.Files {
		if err := clean.Unite(&linemap.Map{Files: map[string]*linemap.File{wording.CleanName(path): f}}); err != nil {
			return err
		}
	}
	e.Lines = clean
	return nil
}

// Fed names the families that a source fed.
func (s *Source) Fed() string { return cmp.Or(FamilyList(s.Families), "no family") }

// notGiven marks a count until the JSON sets it.
const notGiven = math.MinInt64

var nullsAndPresets = json.JoinUnmarshalers(
	notNull(func() int64 { return 0 }),
	notNull(func() *Rate { return &Rate{Total: notGiven} }),
	notNull(func() *Timing { return &Timing{Transactions: notGiven} }),
	notNull(func() *Scan { return &Scan{Scanned: notGiven} }),
	notNull(func() *Runtime { return &Runtime{} }),
)

// notNull refuses null for a type, and has any other value decoded as usual on top of a preset.
func notNull[T any](preset func() T) *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(dec *jsontext.Decoder, into *T) error {
		if dec.PeekKind() == 'n' {
			return errors.New("null")
		}
		*into = preset()
		return errors.ErrUnsupported
	})
}

// findingLimit stops one decoding at MaxFindings, whatever families they are spread over.
func findingLimit() *json.Unmarshalers {
	seen := 0
	return json.UnmarshalFromFunc(func(*jsontext.Decoder, *Finding) error {
		seen++
		if seen > MaxFindings {
			return tooManyFindings("measurements")
		}
		return errors.ErrUnsupported
	})
}

// StrictMeasurements is the option for decoding measurements that others wrote. It refuses a null
// family or count, and a family that does not say how much was measured. A script that failed
// writes these, and each would read as a family that is n/a.
func StrictMeasurements() json.Options {
	return json.WithUnmarshalers(json.UnmarshalFromFunc(decodeStrictly))
}

func decodeStrictly(dec *jsontext.Decoder, m *Measurements) error {
	type plain Measurements
	if err := json.UnmarshalDecode(dec, (*plain)(m), json.WithUnmarshalers(json.JoinUnmarshalers(nullsAndPresets, findingLimit()))); err != nil {
		return err
	}
	var problems fields.Errors
	need := func(family Family, key string, count int64) {
		if count == notGiven {
			problems.Add("measurements."+string(family)+"."+key, "is required; leave out a family that was not measured")
		}
	}
	for _, info := range familyTable {
		if rate := m.Rate(info.Family); rate != nil {
			// A cause explains itself, and passes without a total do not add up.
			if rate.Total == notGiven && (rate.Cause != "" || rate.Passed > 0) {
				rate.Total = 0
			}
			need(info.Family, "total", rate.Total)
		}
	}
	if m.Performance != nil {
		need(Performance, "transactions", m.Performance.Transactions)
	}
	if scan := m.Security; scan != nil {
		// Findings are graded however much was scanned.
		if scan.Scanned == notGiven && len(scan.Findings) > 0 {
			scan.Scanned = 0
		}
		need(Security, "scanned", scan.Scanned)
	}
	return problems.Err()
}
