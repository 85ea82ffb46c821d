package shard

import (
	"fmt"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/linemap"
	"shipgrade/grader/testhistory"
	"shipgrade/grader/wording"
)

// Merge makes one run's evidence of its shards', which are normalized, in order, and not
// to be used afterwards. Counts add by part and findings merge by key, but Performance is that of
// the worst shard, Coverage that of all their calls together, and Code coverage that of all their lines.
func Merge(shards []grader.Evidence, settings *grader.Settings) (grader.Evidence, error) {
	sum := grader.Evidence{Measurements: &grader.Measurements{}, Notices: shardNotices(shards)}
	timing := worstTiming(shards, settings)
	var coverages []*grader.Rate
	var lines linemap.Map
	for i, shard := range shards {
		m := shard.Measurements
		if shard.Lines != nil {
			if err := lines.Unite(shard.Lines); err != nil {
				return sum, fields.Invalid("lines", err.Error())
			}
			m.CodeCoverage = nil
		}
		if m.Coverage != nil {
			coverages = append(coverages, m.Coverage)
		}
		m.Performance, m.Coverage = nil, nil
		sum.Measurements.Add(m)
		sum.Tests = append(sum.Tests, shard.Tests...)
		for _, source := range shard.Sources[:min(len(shard.Sources), grader.MaxSources-len(sum.Sources))] {
			source.Name = fmt.Sprintf("%s (shard %d)", source.Name, i+1)
			sum.Sources = append(sum.Sources, source)
		}
	}
	sum.Measurements.Performance, sum.Measurements.Coverage = timing, uniteCoverage(coverages)
	if slices.ContainsFunc(shards, func(e grader.Evidence) bool { return e.Lines != nil }) {
		sum.Measurements.Add(&grader.Measurements{CodeCoverage: grader.CodeCoverageOf(&lines)})
	}
	for _, info := range grader.Families() {
		if rate := sum.Measurements.Rate(info.Family); rate != nil {
			rate.Notes = distinct(rate.Notes)
		}
	}
	if testhistory.Count(sum.Tests) > testhistory.MaxTests {
		sum.Tests = nil
	}
	return sum, sum.Normalize()
}

func distinct(texts []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(texts, func(text string) bool {
		again := seen[text]
		seen[text] = true
		return again
	})
}

// shardNotices gives each notice once, with the shards that it is about.
func shardNotices(shards []grader.Evidence) (notices []string) {
	about := map[string][]int{}
	for i, shard := range shards {
		for _, notice := range distinct(shard.Notices) {
			notices, about[notice] = append(notices, notice), append(about[notice], i+1)
		}
	}
	notices = distinct(notices)
	for i, notice := range notices {
		notices[i] = "In " + wording.Numbered("shard", about[notice]) + ": " + notice
	}
	return notices[:min(len(notices), grader.MaxNotices)]
}

// Empty returns the scorecard of a run in which some shard measured nothing. Such a shard
// vouches for no more than a missing one, so the others must not make the run Ready.
func Empty(shards []grader.Evidence) (card grader.Scorecard, found bool) {
	var numbers []int
	for i := range shards {
		if shards[i].Measurements.Empty() {
			numbers = append(numbers, i+1)
		}
	}
	if numbers == nil {
		return card, false
	}
	return grader.Ungraded(grader.NotGraded, "Nothing was measured in "+wording.Numbered("shard", numbers)+"."), true
}

// worstTiming takes one shard whole. A sum would hold one shard's latency to another's recording,
// and thin out the requests that one of them left unanswered.
func worstTiming(shards []grader.Evidence, settings *grader.Settings) (worst *grader.Timing) {
	var number int
	for i, shard := range shards {
		if t := shard.Measurements.Performance; t != nil && (worst == nil || settings.CompareTimings(t, worst) < 0) {
			worst, number = t, i+1
		}
	}
	if worst != nil && len(shards) > 1 {
		worst.Notes = slices.Insert(worst.Notes, 0, fmt.Sprintf("These are the figures of shard %d, the worst of %d.", number, len(shards)))
	}
	return worst
}
