package testhistory

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
)

// MaxTests is the most tests that one report lists.
const MaxTests = 500_000

// Outcome is how a test ended in one report.
type Outcome byte

// The outcomes, as Suite.Outcomes spells them.
const (
	NotRun  Outcome = 0
	Skipped Outcome = 's'
	Passed  Outcome = 'p'
	// Retried failed, and then passed.
	Retried Outcome = 'r'
	Failed  Outcome = 'f'
)

// worstLast orders the outcomes of cases that share a name.
const worstLast = "\x00sprf"

func (o Outcome) rank() int { return strings.IndexByte(worstLast, byte(o)) }

func worse(a, b Outcome) Outcome {
	if a.rank() < b.rank() {
		return b
	}
	return a
}

func (o Outcome) ran() bool { return o != NotRun && o != Skipped }

func (o Outcome) String() string {
	return [...]string{"not_run", "skipped", "passed", "retried", "failed"}[max(o.rank(), 0)]
}

// MarshalText writes the outcome as a word.
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (o *Outcome) UnmarshalText(word []byte) error {
	for _, letter := range []byte(worstLast) {
		*o = Outcome(letter)
		if o.String() == string(word) {
			return nil
		}
	}
	return fmt.Errorf("%q is no outcome of a test", word)
}

// Name is a test: the endpoint and the field that a finding of its failure has.
type Name struct {
	Suite string `json:"suite"`
	Name  string `json:"name"`
}

// String is the title of that finding.
func (n Name) String() string {
	return strings.TrimSuffix(strings.TrimPrefix(n.Suite+" · "+n.Name, " · "), " · ")
}

// Suite lists tests that a report ran. A suite, and a name within it, may be given more than once.
type Suite struct {
	Name  string   `json:"suite"`
	Tests []string `json:"names"`
	// Outcomes has a letter for each test.
	Outcomes string `json:"outcomes"`
	// Millis has each test's duration, 0 if it is not known; or it is empty.
	Millis []int64 `json:"ms,omitempty"`
}

// Normalize masks and bounds the names as those of findings are. It refuses, with fields.Errors, lists that do not line up.
func Normalize(suites []Suite) error {
	count := 0
	for i := range suites {
		s := &suites[i]
		count += len(s.Tests)
		switch {
		case count > MaxTests:
			return fields.Invalid("tests", "a report may list at most "+wording.Plural(MaxTests, "test"))
		case len(s.Outcomes) != len(s.Tests) || strings.Trim(s.Outcomes, worstLast[1:]) != "":
			return fields.Invalid(fmt.Sprintf("tests.%d.outcomes", i), "must have one of the letters p, f, s and r for each name")
		case len(s.Millis) != 0 && len(s.Millis) != len(s.Tests):
			return fields.Invalid(fmt.Sprintf("tests.%d.ms", i), "must have a number for each name, or be left out")
		}
	}
	// Masking is most of the cost of a long list, so each processor takes a share.
	var shares sync.WaitGroup
	for share := range slices.Chunk(suites, 1+len(suites)/runtime.GOMAXPROCS(0)) {
		shares.Go(func() { cleanNames(share) })
	}
	shares.Wait()
	return nil
}

func cleanNames(suites []Suite) {
	for i := range suites {
		s := &suites[i]
		s.Name = wording.CleanName(s.Name)
		for j, name := range s.Tests {
			s.Tests[j] = wording.CleanName(name)
		}
	}
}
