package formats

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"golang.org/x/perf/benchfmt"
)

const maxBenchBytes = 256 << 20

// benchFailed is how go test reports a benchmark or a package that did not finish.
var benchFailed = regexp.MustCompile(`(?m)^(?:FAIL(?:\s|$)|(?:Benchmark\S*\s+)?--- FAIL: |panic: )`)

// benchTail is the end of a result that benchfmt passes over in silence: one that is indented, or
// that a benchmark's own output parted from its name.
var benchTail = regexp.MustCompile(`\d\s+ns/op`)

// BenchName tells one Go benchmark from another. Name keeps its GOMAXPROCS suffix.
type BenchName struct{ Package, Name string }

// Benchmarks is the output of go test -bench.
type Benchmarks struct {
	// Nanos holds each benchmark's samples of ns/op.
	Nanos map[BenchName][]float64
	// Unread holds, in order, the numbers of the lines that have only the start or the end of a result.
	Unread []int
}

// ReadBenchmarks reads the output of go test -bench. It refuses that of a run which failed, whose
// missing benchmarks would otherwise be taken for removed ones.
func ReadBenchmarks(open Opener) (*Benchmarks, error) {
	text, err := ReadWhole(open, maxBenchBytes)
	if err != nil {
		return nil, err
	}
	if at := benchFailed.FindIndex(text); at != nil {
		return nil, fmt.Errorf("line %d: the run failed, so some of its benchmarks may be missing", 1+bytes.Count(text[:at[0]], []byte("\n")))
	}
	b := &Benchmarks{Nanos: map[BenchName][]float64{}}
	reader := benchfmt.NewReader(bytes.NewReader(text), "line")
	known := map[int]bool{}
	for reader.Scan() {
		_, line := reader.Result().Pos()
		known[line] = true
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			b.Unread = append(b.Unread, record.Line)
		case *benchfmt.Result:
			if err := b.add(record); err != nil {
				return nil, err
			}
		}
	}
	if reader.Err() == nil && len(b.Nanos) == 0 {
		return nil, errors.New("it holds no result in ns/op; give the plain output of go test -bench")
	}
	b.addUnknown(text, known)
	return b, reader.Err()
}

func (b *Benchmarks) addUnknown(text []byte, known map[int]bool) {
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !known[number] && benchTail.Match(line) {
			b.Unread = append(b.Unread, number)
		}
	}
	slices.Sort(b.Unread)
}

func (b *Benchmarks) add(r *benchfmt.Result) error {
	_, line := r.Pos()
	for _, v := range r.Values {
		if cmp.Or(v.OrigUnit, v.Unit) != "ns/op" {
			continue
		}
		// The value as written: the one in seconds has been through a multiplication.
		nanos := cmp.Or(v.OrigValue, v.Value)
		if nanos < 0 || math.IsNaN(nanos) || math.IsInf(nanos, 0) {
			return fmt.Errorf("line %d: ns/op must be a number of 0 or more", line)
		}
		name := BenchName{r.GetConfig("pkg"), r.Name.String()}
		b.Nanos[name] = append(b.Nanos[name], nanos)
		return nil
	}
	b.Unread = append(b.Unread, line)
	return nil
}
