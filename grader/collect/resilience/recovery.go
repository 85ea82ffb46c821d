package resilience

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/collect"
)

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
