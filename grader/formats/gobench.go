package formats

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"

	"golang.org/x/perf/benchfmt"
)

const maxBenchBytes = 256 << 20

// benchFailed is how go test reports a benchmark or a package that did not finish.
var benchFailed = regexp.MustCompile(`(?m)^(?:FAIL(?:\s|$)|(?:Benchmark\S*\s+)?--- FAIL: |panic: )`)

// BenchName tells one Go benchmark from another. Name keeps its GOMAXPROCS suffix.
type BenchName struct{ Package, Name string }

// Benchmarks is the output of go test -bench.
type Benchmarks struct {
	// Nanos holds each benchmark's samples of ns/op.
	Nanos map[BenchName][]float64
	// Unread holds the numbers of the lines that start as a result does, but give no ns/op.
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
	for reader.Scan() {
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
	return b, reader.Err()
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
