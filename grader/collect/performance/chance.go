package performance

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/wording"
)

// driftShare of the recorded p99, and what no person would notice, is put down to the machine.
const driftShare = 0.1

// A call is slow if it took slowFactor times as long as its recorded partner, and noticeMillis longer.
const slowFactor, noticeMillis = 3, 50

// loneMillis is how much longer the only call of an endpoint must take. Chance delays one call far more than several.
const loneMillis = 500

// A busy machine slows a call's neighbours too. It excuses a factor of maxBusy at most, so that a tenfold slowdown of everything is named.
const neighbours, maxBusy = 6, 3

// A pairedCall is the times of a call and of its recorded partner.
type pairedCall struct {
	name     collect.CallName
	now, was float64
	// queued is the recorded time of the calls that it found under way, beyond those that its partner found.
	// A service that takes one call at a time makes it wait so long.
	queued float64
	// busy is how many times slower the calls to other endpoints around it were, from 1 to maxBusy.
	busy float64
}

// pairedCalls returns the calls of the first pass that were timed in both runs, with the same status and no fault.
func (p *performance) pairedCalls() (paired []pairedCall) {
	now, before := p.calls[collect.ThisRun], p.calls[collect.Recording]
	partner := func(number int) (int, bool) {
		if of := int(now[number].replays) - 1; of >= 0 {
			return of, of < len(before)
		}
		of, ok := p.partners[number]
		return of, ok
	}
	queuedBefore := workAhead(before, func(number int) float64 { return before[number].millis })
	queuedNow := workAhead(now, func(number int) float64 {
		if of, ok := partner(number); ok {
			return before[of].millis
		}
		return 0
	})
	for number, c := range now {
		if of, ok := partner(number); ok && c.isTimed() && before[of].isTimed() && c.status == before[of].status && !p.faulted[number] {
			paired = append(paired, pairedCall{name: c.name.Value(), now: c.millis, was: before[of].millis, queued: max(queuedNow[number]-queuedBefore[of], 0)})
		}
	}
	return paired
}

// workAhead sums, for each call, the work of the calls that were under way when it started.
func workAhead(calls []timedCall, work func(number int) float64) []float64 {
	var starts []int
	for number := range calls {
		if calls[number].start != 0 && calls[number].end() > calls[number].start {
			starts = append(starts, number)
		}
	}
	ends := slices.Clone(starts)
	slices.SortStableFunc(starts, func(a, b int) int { return cmp.Compare(calls[a].start, calls[b].start) })
	slices.SortFunc(ends, func(a, b int) int { return cmp.Compare(calls[a].end(), calls[b].end()) })
	ahead, underWay := make([]float64, len(calls)), 0.0
	for _, number := range starts {
		for ; calls[ends[0]].end() <= calls[number].start; ends = ends[1:] {
			underWay -= work(ends[0])
		}
		ahead[number] = underWay
		underWay += work(number)
	}
	return ahead
}

// allowance returns by how many milliseconds chance may raise a p99 over the recorded one. That is the drift, and
// the way from this run's p99 down to the slowest time that chance does not explain: of two equal runs, one has
// more than two standard deviations too many calls above the other's p99 about once in 30 times.
func allowance(paired []pairedCall, recordedP99 float64) float64 {
	drift := driftShare*recordedP99 + noticeMillis
	if len(paired) == 0 {
		return math.Ceil(drift)
	}
	times, unqueued := make([]float64, len(paired)), make([]float64, len(paired))
	for i, c := range paired {
		times[i], unqueued[i] = c.now, max(c.now-c.queued, 0)
	}
	slices.Sort(times)
	slices.Sort(unqueued)
	above := float64(len(paired)/100 + 1)
	byChance := min(int(math.Ceil(above+2*math.Sqrt(2*above))), len(paired)/2)
	spread := nearestRank(times, 99) - unqueued[len(paired)-1-byChance]
	return math.Ceil(drift + min(max(spread, 0), max(loneMillis, slowFactor*recordedP99)))
}

// slowerAllowance returns how much further the p99 is over its allowance than if the slower endpoints had kept their recorded times.
func slowerAllowance(paired []pairedCall, slower []grader.Finding, recordedP99 float64) float64 {
	if len(slower) == 0 {
		return 0
	}
	named, without := map[string]bool{}, slices.Clone(paired)
	for i := range slower {
		named[slower[i].Endpoint] = true
	}
	for i := range without {
		if c := &without[i]; named[c.name.Endpoint] {
			c.now = c.was
		}
	}
	beyondChance := func(calls []pairedCall) float64 {
		times := make([]float64, len(calls))
		for i := range calls {
			times[i] = calls[i].now
		}
		slices.Sort(times)
		return nearestRank(times, 99) - allowance(calls, recordedP99)
	}
	return math.Ceil(max(beyondChance(paired)-beyondChance(without), 0))
}

// noteBusy sets busy for each call, by the median of its neighbours on each side, and of those the higher.
func noteBusy(paired []pairedCall) {
	ratios := make([]float64, 0, neighbours)
	for i := range paired {
		c := &paired[i]
		c.busy = 1
		for _, side := range [][]pairedCall{paired[max(i-neighbours, 0):i], paired[i+1 : min(i+1+neighbours, len(paired))]} {
			ratios = ratios[:0]
			for _, other := range side {
				if other.name.Endpoint != c.name.Endpoint && other.was > 0 {
					ratios = append(ratios, other.now/other.was)
				}
			}
			if len(ratios) > 0 {
				slices.Sort(ratios)
				c.busy = min(max(c.busy, nearestRank(ratios, 50)), maxBusy)
			}
		}
	}
}

// isSlow takes the number of the endpoint's calls.
func (c *pairedCall) isSlow(calls int) bool {
	const queueSlack = 1.2
	return c.now >= slowFactor*c.busy*c.was && c.now >= queueSlack*(c.was+c.queued) &&
		c.now-c.was >= max(noticeMillis, loneMillis/float64(calls*calls))
}

// slowerEndpoints returns a finding for each endpoint of which more than half of the calls are slow.
func slowerEndpoints(paired []pairedCall) ([]grader.Finding, error) {
	noteBusy(paired)
	byEndpoint, found := map[string][]*pairedCall{}, collect.FindingSet{}
	for i := range paired {
		byEndpoint[paired[i].name.Endpoint] = append(byEndpoint[paired[i].name.Endpoint], &paired[i])
	}
	for _, calls := range byEndpoint {
		all := len(calls)
		slow := slices.DeleteFunc(calls, func(c *pairedCall) bool { return !c.isSlow(all) })
		if 2*len(slow) <= all {
			continue
		}
		f := slowerFinding(slow, all)
		for _, c := range slow {
			if err := found.Add(c.name.Apply(f), ""); err != nil {
				return nil, err
			}
		}
	}
	return found.Findings(), nil
}

func slowerFinding(slow []*pairedCall, all int) grader.Finding {
	slices.SortStableFunc(slow, func(a, b *pairedCall) int { return cmp.Compare(a.now, b.now) })
	median := slow[(len(slow)-1)/2]
	was, now := wording.Number(math.Ceil(median.was*10)/10)+" ms", wording.Number(math.Ceil(median.now*10)/10)+" ms"
	return grader.Finding{
		Check: grader.CheckSlower, Recorded: was, Replayed: now,
		Detail: fmt.Sprintf("%s of %s took at least %d times as long as in the recording: typically %s, up from %s.",
			wording.Commas(int64(len(slow))), wording.Plural(all, "call"), slowFactor, now, was),
	}
}
