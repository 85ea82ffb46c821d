package resilience

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
	"unique"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/config"
	"shipgrade/grader/wording"
)

// The checks of a faulted request.
const (
	checkErrorPassedThrough   = "error_passed_through"
	checkUnboundedRetries     = "unbounded_retries"
	checkLatencyAmplification = "latency_amplification"
)

// furtherChecks name a request's violations after its first. It counts under the first check alone,
// and yet accepting that check must not accept the others.
var furtherChecks = map[string]string{checkUnboundedRetries: "with_excess_retries", checkLatencyAmplification: "with_excess_delay"}

// faultJudge holds faulted requests to the bounds.
type faultJudge struct {
	config.Bounds
	// baselines holds the unfaulted requests by endpoint, and allEndpoints all of them.
	baselines    map[unique.Handle[string]]*baseline
	allEndpoints baseline

	handled  int64
	findings collect.FindingSet
	// outcomes counts the rows of the table, each under itself with a count of 0.
	outcomes map[grader.FaultOutcome]int64
}

// baseline has sorted lists.
type baseline struct {
	millis []float64
	// attempts holds, by outbound endpoint, the number of calls of each request that made any.
	attempts map[unique.Handle[string]][]int
}

func newFaultJudge(requests []*servedRequest, bounds config.Bounds) *faultJudge {
	j := &faultJudge{Bounds: bounds, baselines: map[unique.Handle[string]]*baseline{}, findings: collect.FindingSet{}, outcomes: map[grader.FaultOutcome]int64{}}
	for _, r := range requests {
		if j.baselines[r.endpoint] == nil {
			j.baselines[r.endpoint] = &baseline{attempts: map[unique.Handle[string]][]int{}}
		}
		if len(r.faults) == 0 && r.status != 0 {
			j.baselines[r.endpoint].add(r)
			j.allEndpoints.millis = append(j.allEndpoints.millis, r.millis)
		}
	}
	slices.Sort(j.allEndpoints.millis)
	for _, usual := range j.baselines {
		slices.Sort(usual.millis)
		for _, attempts := range usual.attempts {
			slices.Sort(attempts)
		}
	}
	return j
}

func (u *baseline) add(r *servedRequest) {
	u.millis = append(u.millis, r.millis)
	for _, a := range r.attempts {
		u.attempts[a.endpoint] = append(u.attempts[a.endpoint], a.calls)
	}
}

// usualAttempts is at least 1, since a first attempt is no retry.
func (j *faultJudge) usualAttempts(r *servedRequest, outbound unique.Handle[string]) int {
	usual := j.baselines[r.endpoint]
	made := usual.attempts[outbound]
	// The requests that made no such call come first in the order.
	if rank := (len(usual.millis)+1)/2 - (len(usual.millis) - len(made)); rank > 0 {
		return made[rank-1]
	}
	return 1
}

// usualMillis falls back on the whole service where every request to an endpoint was faulted.
func (j *faultJudge) usualMillis(r *servedRequest) float64 {
	for _, millis := range [][]float64{j.baselines[r.endpoint].millis, j.allEndpoints.millis} {
		if len(millis) > 0 {
			return millis[(len(millis)-1)/2]
		}
	}
	return 0
}

// A violation is a bound that a request broke.
type violation struct{ check, outcome, detail string }

// violations lists them by precedence.
func (j *faultJudge) violations(r *servedRequest) (found []violation) {
	if r.failed() {
		found = append(found, violation{checkErrorPassedThrough, "Passed the error through", "The caller got " + r.answer() + "."})
	}
	for _, a := range r.attempts {
		if usual := j.usualAttempts(r, a.endpoint); a.faulted && a.calls-usual > j.MaxRetries {
			found = append(found, violation{checkUnboundedRetries, "Retried too often", fmt.Sprintf(
				"One request made %s at %s, where %d is usual and max_retries allows %d more.", wording.Plural(a.calls, "attempt"), a.endpoint.Value(), usual, j.MaxRetries)})
			break
		}
	}
	// The longest delay counts once: waiting it out again on each retry is the amplification.
	longest := slices.MaxFunc(r.faults, func(a, b *mockedCall) int { return cmp.Compare(a.fault.Delay, b.fault.Delay) }).fault.Delay
	usual := j.usualMillis(r)
	if longest > 0 && nanoseconds(r.millis)-nanoseconds(usual) > math.Round(j.DelayFactor*float64(longest)) {
		found = append(found, violation{checkLatencyAmplification, "Amplified the delay", fmt.Sprintf(
			"One request took %.0f ms, where %.0f ms is usual: slower by more than %s times the injected delay of %d ms.",
			r.millis, usual, wording.Number(j.DelayFactor), longest.Milliseconds())})
	}
	return found
}

// nanoseconds is a whole number, so that a time exactly on its bound is not over it by float error.
func nanoseconds(millis float64) float64 { return math.Round(millis * float64(time.Millisecond)) }

func (r *servedRequest) answer() string {
	if r.status == 0 {
		return "no answer"
	}
	return fmt.Sprintf("status %d", r.status)
}

func (j *faultJudge) request(r *servedRequest) error {
	violations, outcome := j.violations(r), "Handled"
	if len(violations) > 0 {
		outcome = violations[0].outcome
	}
	met := map[string]bool{}
	for _, c := range r.faults {
		if name := c.name.Value() + " (" + c.fault.Name + ")"; !met[name] {
			met[name] = true
			j.outcomes[grader.FaultOutcome{
				Endpoint: r.endpoint.Value(), Dependency: c.name.Value(), Fault: c.fault.Name,
				Handled: len(violations) == 0, Outcome: outcome + "; the caller got " + r.answer(),
			}]++
		}
	}
	if len(violations) == 0 {
		j.handled++
		return nil
	}
	checks, detail := []string{violations[0].check}, violations[0].detail
	for _, b := range violations[1:] {
		checks, detail = append(checks, furtherChecks[b.check]), detail+" "+b.detail
	}
	slices.Sort(checks)
	return j.findings.Add(r.name.Value().Apply(grader.Finding{
		Check: strings.Join(checks, ", "), Field: strings.Join(slices.Sorted(maps.Keys(met)), ", "), Detail: detail,
	}), r.trace)
}

// table puts the faults that were not handled first.
func (j *faultJudge) table() (rows []grader.FaultOutcome) {
	for row, count := range j.outcomes {
		row.Count = count
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b grader.FaultOutcome) int {
		switch {
		case a.Handled && !b.Handled:
			return 1
		case b.Handled && !a.Handled:
			return -1
		}
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Endpoint, b.Endpoint), cmp.Compare(a.Dependency, b.Dependency),
			cmp.Compare(a.Fault, b.Fault), cmp.Compare(a.Outcome, b.Outcome))
	})
	return rows
}

// recoveryWindow is what an endpoint did after its last fault.
type recoveryWindow struct {
	lastFault time.Time
	requests  []*servedRequest
}

func recoveryWindows(requests []*servedRequest, window time.Duration) map[string]*recoveryWindow {
	all := map[string]*recoveryWindow{}
	for _, r := range requests {
		for _, c := range r.faults {
			// The mock server's clock may not be the client's.
			moment := c.start
			if moment.Before(r.start) || moment.After(r.end) {
				moment = r.start
			}
			if after := all[r.endpoint.Value()]; after == nil || moment.After(after.lastFault) {
				all[r.endpoint.Value()] = &recoveryWindow{lastFault: moment}
			}
		}
	}
	for _, r := range requests {
		if after := all[r.endpoint.Value()]; after != nil && len(r.faults) == 0 && r.start.After(after.lastFault) && r.start.Sub(after.lastFault) <= window {
			after.requests = append(after.requests, r)
		}
	}
	return all
}

// recovery reports the endpoints that kept failing, and returns those that were not called again.
func (j *faultJudge) recovery(requests []*servedRequest) (unknown collect.NameList, err error) {
	all := recoveryWindows(requests, time.Duration(j.RecoverySeconds)*time.Second)
	for _, endpoint := range slices.Sorted(maps.Keys(all)) {
		later := all[endpoint].requests
		if len(later) == 0 {
			unknown.Add(endpoint)
		}
		if slices.ContainsFunc(later, func(r *servedRequest) bool { return !r.failed() }) {
			continue
		}
		detail := fmt.Sprintf("In the %d s after its last fault, the endpoint answered no request below 500.", j.RecoverySeconds)
		for _, r := range later {
			if err := j.findings.Add(r.name.Value().Apply(grader.Finding{Check: grader.CheckNoRecovery, Detail: detail}), r.trace); err != nil {
				return unknown, err
			}
		}
	}
	return unknown, nil
}
