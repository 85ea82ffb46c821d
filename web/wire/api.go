package wire

import (
	"shipgrade/grader/fields"
	"shipgrade/grader/release"
)

// Prefix is where the API is mounted.
const Prefix = "/api/v1"

// Limits on the body of a request.
const (
	MaxBody       = 1 << 20
	MaxReportBody = 128 << 20
)

// Problem is an error as RFC 9457 gives it. Errors names the fields at fault.
type Problem struct {
	Type   string        `json:"type"`
	Title  string        `json:"title"`
	Status int           `json:"status"`
	Detail string        `json:"detail"`
	Errors fields.Errors `json:"errors,omitempty"`
}

func (p Problem) Error() string { return p.Detail }

// Release is the answer to the gate.
type Release struct {
	release.Explained
	// Replaced lists results that no longer count, newest first.
	Replaced []release.Entry `json:"replaced"`
}

// ReleaseQuery names a build: by its name or, if no result has that, by a commit.
type ReleaseQuery struct {
	Build  string `json:"build" validate:"max=200,text"`
	Commit string `json:"commit" validate:"max=200,text"`
}

// DecisionQuery asks for the decision on a build.
type DecisionQuery struct {
	ReleaseQuery
	// Findings also asks for each report's open findings, new against its base or not.
	Findings bool `json:"findings"`
	// Gate says that no more shards will run again, so that those which have are graded now.
	Gate bool `json:"gate"`
}

// Problems says what is wrong with the query.
func (q ReleaseQuery) Problems() fields.Errors {
	problems := fields.Check(q)
	if q == (ReleaseQuery{}) {
		problems.Add("build", "is required")
	}
	return problems
}
