package gobench

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"

	"golang.org/x/perf/benchfmt"

	"shipgrade/grader/formats/internal/scan"
)

const maxBenchBytes = 256 << 20

// benchFailed is how go test reports a benchmark or a package that did not finish.
var benchFailed = regexp.MustCompile(`(?m)^(?:FAIL(?:\s|$)|(?:Benchmark\S*\s+)?--- FAIL: |panic: )`)

var (
	// benchStart is a benchmark's name where a result is due. A name alone is what -v prints as one starts.
	benchStart = regexp.MustCompile(`^\s*(Benchmark(?:[^\p{Ll}\s]\S*)?)(?: *\t| +\d+(?:\s+[-+.\dN]|\s*$))`)
	// benchWhole is a line that is a result and nothing else.
	benchWhole = regexp.MustCompile(`^\s*Benchmark\S*\s+\d+(?:\s+(?:[-+.\d]\S*|NaN)\s+\S+)+\s*$`)
	// benchUntimed is the whole line of a benchmark that reports no figure, or that skipped itself midway.
	benchUntimed = regexp.MustCompile(`^Benchmark\S* *\t *(?:\d+|0\t *NaN ns/op.*)\s*\n`)
	// benchTail is a result that a benchmark's own output parted from its name.
	benchTail = regexp.MustCompile(`\d+\t *[\d.]+ ns/op(?:\s.*)?\s*$`)
	// benchTime is any other trace of a result, and benchLog a line from b.Log, which is none.
	benchTime = regexp.MustCompile(`\d\s+\S+\s+ns/op`)
	benchLog  = regexp.MustCompile(`^\s+\S+\.go:\d+: `)
	benchPass = regexp.MustCompile(`^(?:PASS\s*$|ok\s)`)
)

// BenchName tells one Go benchmark from another. Name keeps its GOMAXPROCS suffix.
type BenchName struct{ Package, Name string }

// Benchmarks is the output of go test -bench.
type Benchmarks struct {
	// Nanos holds each benchmark's samples of ns/op.
	Nanos map[BenchName][]float64
	// Untimed counts the results of benchmarks that skipped themselves or chose to report no ns/op.
	Untimed int
	// Finished is whether go test's PASS follows the last result.
	Finished bool
}

// ReadBenchmarks reads the output of go test -bench. It refuses that of a run which failed, whose
// missing benchmarks would otherwise be taken for removed ones, and any result that it cannot read.
func ReadBenchmarks(open scan.Opener) (*Benchmarks, error) {
	text, err := scan.NewSource(open).ReadAll(maxBenchBytes)
	if err != nil {
		return nil, err
	}
	if at := benchFailed.FindIndex(text); at != nil {
		return nil, fmt.Errorf("line %d: the run failed, so some of its benchmarks may be missing", 1+bytes.Count(text[:at[0]], []byte("\n")))
	}
	b := &Benchmarks{Nanos: map[BenchName][]float64{}}
	if text, err = b.normalize(text); err != nil {
		return nil, err
	}
	reader := benchfmt.NewReader(bytes.NewReader(text), "line")
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			return nil, errUnreadableResult(record.Line)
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

func errUnreadableResult(line int) error {
	return fmt.Errorf("line %d: a benchmark's result cannot be read; give the plain output of go test -bench", line)
}

// normalize keeps only results and the names of packages, each on the line where it ends. It joins a
// result to its name where a benchmark printed between the two.
func (b *Benchmarks) normalize(text []byte) ([]byte, error) {
	var mended, waiting []byte
	number, since := 0, 0
	for line := range bytes.Lines(text) {
		number++
		untimed := benchUntimed.Match(line)
		line = bytes.TrimRight(line, "\r\n")
		start := benchStart.FindSubmatch(line)
		if start != nil && waiting != nil {
			return nil, errUnreadableResult(since)
		}
		if start != nil {
			waiting, since = start[1], number
		}
		switch tail := benchTail.Find(line); {
		case untimed:
			waiting = nil
			b.Untimed++
		case benchWhole.Match(line) && start != nil:
			mended, waiting, b.Finished = append(mended, bytes.TrimSpace(line)...), nil, false
		case benchLog.Match(line):
		case tail != nil && waiting != nil:
			mended, waiting, b.Finished = fmt.Appendf(mended, "%s %s", waiting, tail), nil, false
		case benchTime.Match(line):
			return nil, errUnreadableResult(number)
		case bytes.HasPrefix(line, []byte("pkg:")):
			mended, b.Finished = append(mended, line...), false
		case bytes.Contains(line, []byte("--- SKIP: ")):
			waiting = nil
		case benchPass.Match(line):
			b.Finished = true
		}
		mended = append(mended, '\n')
	}
	if waiting != nil {
		return nil, errUnreadableResult(since)
	}
	return mended, nil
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
	b.Untimed++
	return nil
}
