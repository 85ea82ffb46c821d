package regression

import (
	"net/http"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/compare"
)

func isSuccess(status int, refused bool) bool {
	return status > 0 && status < http.StatusBadRequest && !refused
}

// noteStatuses keeps what a result shows of whether its endpoint works.
func (j *resultSum) noteStatuses(result *compare.Result, endpoint string) {
	works := isSuccess(result.ReplayedStatus, result.IsRefused)
	if works {
		j.working[endpoint] = true
	}
	if result.Replayed == compare.NoPartner || len(result.Differences) == 0 || result.Differences[0].Check != compare.CheckStatusChanged {
		return
	}
	id := collect.FindingIDOf(&grader.Finding{Part: grader.PartTraffic, Check: compare.CheckStatusChanged, Endpoint: endpoint, Field: result.Differences[0].Field})
	switch {
	case result.WasRefused && works:
		j.capping[id] = grader.CheckRefusalLost
	case isSuccess(result.RecordedStatus, result.WasRefused) && !works:
		j.capping[id] = grader.CheckEndpointBroken
	}
}

var cappingSentences = map[string]string{
	grader.CheckRefusalLost:    "A call that was refused in the recording now succeeds.",
	grader.CheckEndpointBroken: "The endpoint worked in the recording, and now fails every call.",
}

// markCapping gives the changes of status that cap the letter their own checks. What was accepted as
// status_changed still covers them.
func (j *resultSum) markCapping() {
	for id, check := range j.capping {
		f := j.findings[id]
		if f == nil || check == grader.CheckEndpointBroken && j.working[f.Endpoint] {
			continue
		}
		earlier := append(slices.Clone(f.Aliases), grader.Alias{Count: f.Count})
		for i := range earlier {
			earlier[i].Check = f.Check
		}
		f.Check, f.Detail, f.Aliases = check, cappingSentences[check], grader.AddAliases(f.Aliases, earlier...)
	}
}
