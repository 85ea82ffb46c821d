package testhistory

import (
	"errors"
	"math"
	"slices"
	"strings"
)

// A Catalog numbers a job's tests by their place in it. It only grows, so results stay valid.
type Catalog []Name

// Results hold a report's outcome and duration for each place in a catalog, as far as it then went.
type Results struct {
	outcomes, durations []byte
}

// stepsPerDoubling lets one byte hold a duration of up to 13 hours, to within 4%.
const stepsPerDoubling = 10

func packMillis(ms int64) byte {
	if ms <= 0 {
		return 0
	}
	return byte(min(1+math.Round(stepsPerDoubling*math.Log2(float64(ms))), math.MaxUint8))
}

func unpackMillis(b byte) int64 {
	if b == 0 {
		return 0
	}
	return int64(math.Round(math.Exp2(float64(b-1) / stepsPerDoubling)))
}

// at takes a place of -1, or past the end, for a test that did not run.
func (r *Results) at(place int) (Outcome, byte) {
	if place < 0 || place >= len(r.outcomes) {
		return NotRun, 0
	}
	return Outcome(r.outcomes[place]), r.durations[place]
}

// Add returns the results of normalized suites, and the catalog with their new tests at its end.
// Cases of one name are one test, with the worst outcome and the longest duration.
func (c Catalog) Add(suites []Suite) (Catalog, Results) {
	places, count := c.placesBySuite(), Count(suites)
	r := Results{make([]byte, len(c), max(len(c), count)), make([]byte, len(c), max(len(c), count))}
	c = slices.Grow(c, max(count-len(c), 0))
	for _, s := range suites {
		inSuite := places.of(s.Name, len(s.Tests))
		for i, test := range s.Tests {
			at, known := inSuite[test]
			if !known {
				at, inSuite[test] = len(c), len(c)
				c, r.outcomes, r.durations = append(c, Name{s.Name, test}), append(r.outcomes, 0), append(r.durations, 0)
			}
			r.outcomes[at] = byte(worse(Outcome(r.outcomes[at]), Outcome(s.Outcomes[i])))
			if len(s.Millis) > 0 {
				r.durations[at] = max(r.durations[at], packMillis(s.Millis[i]))
			}
		}
	}
	return c, r
}

// suitePlaces has a small map for each suite, which is several times as fast as one map of all tests.
type suitePlaces map[string]map[string]int

func (p suitePlaces) of(suite string, size int) map[string]int {
	if p[suite] == nil {
		p[suite] = make(map[string]int, size)
	}
	return p[suite]
}

func (c Catalog) placesBySuite() suitePlaces {
	places := suitePlaces{}
	for at := 0; at < len(c); {
		end := at + 1
		for end < len(c) && c[end].Suite == c[at].Suite {
			end++
		}
		for inSuite := places.of(c[at].Suite, end-at); at < end; at++ {
			inSuite[c[at].Name] = at
		}
	}
	return places
}

// Count returns how many tests the suites list.
func Count(suites []Suite) (n int) {
	for _, s := range suites {
		n += len(s.Tests)
	}
	return n
}

// Outgrown reports whether most of the catalog is tests that the suites lack, so that a job whose
// names change on every run must start another rather than add to it.
func (c Catalog) Outgrown(suites []Suite) bool { return len(c) > 2*Count(suites)+1000 }

// MarshalBinary writes a line for each test, and one that starts with a tab where the suite changes.
// Normalized names hold neither a tab nor a line break.
func (c Catalog) MarshalBinary() (text []byte, err error) {
	suite, size := "", 0
	for _, name := range c {
		size += len(name.Name) + 1
	}
	text = make([]byte, 0, size+size/4) // with room for the suites
	for _, name := range c {
		if name.Suite != suite {
			suite = name.Suite
			text = append(append(append(text, '\t'), suite...), '\n')
		}
		text = append(append(text, name.Name...), '\n')
	}
	return text, nil
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (c *Catalog) UnmarshalBinary(data []byte) error {
	text, suite := string(data), ""
	*c = make(Catalog, 0, strings.Count(text, "\n"))
	for line := range strings.Lines(text) {
		if name, isSuite := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "\t"); isSuite {
			suite = name
		} else {
			*c = append(*c, Name{suite, name})
		}
	}
	return nil
}

// MarshalBinary writes the outcomes and then the durations, which compress better apart.
func (r Results) MarshalBinary() ([]byte, error) {
	return append(r.outcomes[:len(r.outcomes):len(r.outcomes)], r.durations...), nil
}

// UnmarshalBinary reads what MarshalBinary wrote, and keeps the data.
func (r *Results) UnmarshalBinary(data []byte) error {
	if len(data)%2 != 0 {
		return errors.New("the stored results of tests are damaged")
	}
	r.outcomes, r.durations = data[:len(data)/2], data[len(data)/2:]
	return nil
}
