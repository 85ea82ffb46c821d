package rolloutinput

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"golang.org/x/perf/benchmath"

	"shipgrade/grader/collect"
	"shipgrade/grader/formats/gobench"
	"shipgrade/grader/rollout"
	"shipgrade/grader/wording"
)

type samples = map[gobench.BenchName][]float64

var gomaxprocs = regexp.MustCompile(`-\d+$`)

// benchmarks adds to the gate the benchmarks of two runs of go test -bench.
func (r *builder) benchmarks(ctx context.Context, p Pair) error {
	before, err := r.readBenchmarks(ctx, p.Baseline, "benchmarks before")
	if err != nil {
		return err
	}
	after, err := r.readBenchmarks(ctx, p.Candidate, "benchmarks after")
	if err != nil {
		return err
	}
	if err := r.checkDistinct(p); err != nil {
		return err
	}
	if maps.EqualFunc(before.Nanos, after.Nanos, slices.Equal) {
		r.notices.AddFor(p.Candidate.Name, copiedSentence)
	}
	r.evidence.Gate = cmp.Or(r.evidence.Gate, &rollout.Gate{})
	pairBenchmarks(r.evidence.Gate, before.Nanos, after.Nanos)
	if before.Finished && !after.Finished && len(r.evidence.Gate.OnlyBefore) > 0 {
		return collect.InFile(p.Candidate.Name, errors.New("it lacks benchmarks that ran before and the PASS line of go test, so the run was cut short"))
	}
	return nil
}

func (r *builder) readBenchmarks(ctx context.Context, in collect.Input, kind string) (*gobench.Benchmarks, error) {
	f, err := openOne(ctx, in)
	if err != nil {
		return nil, err
	}
	b, err := gobench.ReadBenchmarks(f.Open)
	if err != nil {
		return nil, collect.InFile(f.Name, err)
	}
	if b.Untimed > 0 {
		r.notices.AddFor(f.Name, fmt.Sprintf("Left out %s of benchmarks that report no ns/op.", wording.Plural(b.Untimed, "result")))
	}
	r.addSource(f.Name, kind, f.Size)
	return b, nil
}

// pairBenchmarks pairs equal names first. It pairs the rest without the GOMAXPROCS suffix, which
// differs between runners, wherever that leaves no doubt. It empties both sides.
func pairBenchmarks(g *rollout.Gate, before, after samples) {
	whole := benchDisplay(before, after)
	bare := func(name gobench.BenchName) string { return gomaxprocs.ReplaceAllString(whole(name), "") }
	for _, keys := range [][2]func(gobench.BenchName) string{{whole, whole}, {whole, bare}, {bare, whole}, {bare, bare}} {
		ours, theirs := benchIndex(before, keys[0]), benchIndex(after, keys[1])
		for key, was := range ours {
			if is := theirs[key]; len(was) == 1 && len(is) == 1 {
				g.Benchmarks = append(g.Benchmarks, compareSamples(whole(is[0]), before[was[0]], after[is[0]]))
				delete(before, was[0])
				delete(after, is[0])
			}
		}
	}
	slices.SortFunc(g.Benchmarks, func(a, b rollout.Benchmark) int { return cmp.Compare(a.Name, b.Name) })
	g.OnlyBefore = slices.Sorted(maps.Keys(benchIndex(before, whole)))
	g.OnlyAfter = slices.Sorted(maps.Keys(benchIndex(after, whole)))
}

// benchDisplay returns how to name a benchmark: with its package only where a side has several.
func benchDisplay(sides ...samples) func(gobench.BenchName) string {
	for _, side := range sides {
		if len(benchIndex(side, func(name gobench.BenchName) string { return name.Package })) > 1 {
			return func(name gobench.BenchName) string { return name.Package + "." + name.Name }
		}
	}
	return func(name gobench.BenchName) string { return name.Name }
}

func benchIndex(side samples, key func(gobench.BenchName) string) map[string][]gobench.BenchName {
	index := map[string][]gobench.BenchName{}
	for name := range side {
		index[key(name)] = append(index[key(name)], name)
	}
	return index
}

func compareSamples(name string, before, after []float64) rollout.Benchmark {
	ours, theirs := benchmath.NewSample(before, &benchmath.DefaultThresholds), benchmath.NewSample(after, &benchmath.DefaultThresholds)
	// With ties, twice the lesser tail can come to more than 1.
	p := min(benchmath.AssumeNothing.Compare(ours, theirs).P, 1)
	return rollout.Benchmark{Name: name, Before: benchTiming(ours), After: benchTiming(theirs), P: p}
}

// benchTiming rounds away the binary error in the mean of two samples, which could cross a limit.
func benchTiming(s *benchmath.Sample) rollout.Timing {
	const digits = 14
	median, _ := strconv.ParseFloat(strconv.FormatFloat(benchmath.AssumeNothing.Summary(s, 0.95).Center, 'g', digits, 64), 64)
	return rollout.Timing{MedianNanos: median, Samples: len(s.Values)}
}
