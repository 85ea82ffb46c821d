package grader

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// Shards says which of the parallel jobs that feed one report have sent their evidence.
type Shards struct {
	RunKey  string    `json:"run_key"`
	Count   int       `json:"count"`
	Arrived []Arrival `json:"arrived"` // by number
}

// Arrival is when a shard, counted from 1, was last sent.
type Arrival struct {
	Number int       `json:"number"`
	At     time.Time `json:"at"`
}

// ArrivedAt returns the zero time for a shard that is missing.
func (s *Shards) ArrivedAt(number int) time.Time {
	if i := slices.IndexFunc(s.Arrived, func(a Arrival) bool { return a.Number == number }); i >= 0 {
		return s.Arrived[i].At
	}
	return time.Time{}
}

// Complete reports whether no shard is missing, as is true of a report that has none.
func (s *Shards) Complete() bool { return len(s.Arrived) == s.Count }

// String reads "1 of 3 shards arrived. Missing: shards 2 and 3."
func (s *Shards) String() string {
	var missing []int
	for number := 1; number <= s.Count; number++ {
		if s.ArrivedAt(number).IsZero() {
			missing = append(missing, number)
		}
	}
	text := fmt.Sprintf("%d of %s arrived.", len(s.Arrived), Plural(s.Count, "shard"))
	if len(missing) > 0 {
		text += " Missing: " + shardList(missing) + "."
	}
	return text
}

func shardList(numbers []int) string {
	const named = 10
	var words []string
	for _, number := range numbers[:min(len(numbers), named)] {
		words = append(words, strconv.Itoa(number))
	}
	switch {
	case len(numbers) == 1:
		return "shard " + words[0]
	case len(numbers) > named:
		words = append(words, strconv.Itoa(len(numbers)-named)+" more")
	}
	return "shards " + List(words)
}

// MergeShards makes one run's evidence of its shards', which are normalized, in order, and not
// to be used afterwards. Counts add by part and findings merge by key, but Performance is that of
// the worst shard, and Coverage that of all their calls together.
func MergeShards(shards []Evidence, settings *Settings) (Evidence, error) {
	sum := Evidence{Measurements: &Measurements{}, Notices: shardNotices(shards)}
	timing := worstTiming(shards, settings)
	var coverages []*Rate
	for i, shard := range shards {
		m := shard.Measurements
		if m.Coverage != nil {
			coverages = append(coverages, m.Coverage)
		}
		m.Performance, m.Coverage = nil, nil
		sum.Measurements.Add(m)
		for _, source := range shard.Sources[:min(len(shard.Sources), MaxSources-len(sum.Sources))] {
			source.Name = fmt.Sprintf("%s (shard %d)", source.Name, i+1)
			sum.Sources = append(sum.Sources, source)
		}
	}
	sum.Measurements.Performance, sum.Measurements.Coverage = timing, uniteCoverage(coverages)
	for _, info := range familyTable {
		if rate := sum.Measurements.Rate(info.Family); rate != nil {
			rate.Notes = distinct(rate.Notes)
		}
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
func shardNotices(shards []Evidence) (notices []string) {
	about := map[string][]int{}
	for i, shard := range shards {
		for _, notice := range distinct(shard.Notices) {
			notices, about[notice] = append(notices, notice), append(about[notice], i+1)
		}
	}
	notices = distinct(notices)
	for i, notice := range notices {
		notices[i] = "In " + shardList(about[notice]) + ": " + notice
	}
	return notices[:min(len(notices), maxNotices)]
}

// EmptyShards returns the scorecard of a run in which some shard measured nothing. Such a shard
// vouches for no more than a missing one, so the others must not make the run Ready.
func EmptyShards(shards []Evidence) (card Scorecard, found bool) {
	var numbers []int
	for i := range shards {
		if shards[i].Measurements.empty() {
			numbers = append(numbers, i+1)
		}
	}
	if numbers == nil {
		return card, false
	}
	return Ungraded(NotGraded, "Nothing was measured in "+shardList(numbers)+"."), true
}

func (m *Measurements) empty() bool {
	for _, info := range familyTable {
		if rate := m.Rate(info.Family); rate != nil && rate.Total > 0 || len(m.Findings(info.Family)) > 0 {
			return false
		}
	}
	return m.RuntimeHealth == nil && (m.Security == nil || m.Security.Scanned == 0) && (m.Performance == nil || m.Performance.Transactions == 0)
}

// worstTiming takes one shard whole. A sum would hold one shard's latency to another's recording,
// and thin out the requests that one of them left unanswered.
func worstTiming(shards []Evidence, settings *Settings) (worst *Timing) {
	var number int
	var lowest []float64
	for i, shard := range shards {
		if t := shard.Measurements.Performance; t != nil {
			if rank := t.rank(settings); worst == nil || slices.Compare(rank, lowest) < 0 {
				worst, number, lowest = t, i+1, rank
			}
		}
	}
	if worst != nil && len(shards) > 1 {
		worst.Notes = slices.Insert(worst.Notes, 0, fmt.Sprintf("These are the figures of shard %d, the worst of %d.", number, len(shards)))
	}
	return worst
}

// rank is lowest for the worst letter, then for the furthest over its goal, then for the slowest.
func (t *Timing) rank(settings *Settings) []float64 {
	g, points := gradeTiming(t, settings, nil), A.Points()+1
	if g.letter.Graded() {
		points = g.letter.Points()
	}
	slowest := cmp.Or(t.Latency.P99, t.Latency.P95, t.Latency.P50)
	return []float64{float64(points), -orDefault(g.value, 0), -orDefault(slowest, 0), -float64(t.Transactions)}
}
