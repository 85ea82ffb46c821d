package grader

import (
	"cmp"
	"regexp"
	"strconv"
	"time"
)

// Labels say what a report is about.
type Labels struct {
	Service string `json:"service" validate:"required,max=100,name"`
	Build   string `json:"build" validate:"max=200,text"`
	Branch  string `json:"branch" validate:"max=200,text"`
	Commit  string `json:"commit" validate:"max=200,text"`
	Job     string `json:"job" validate:"max=200,text"`
	// JobURL is the page of the CI run that sent the result.
	JobURL string `json:"job_url,omitempty" validate:"omitempty,max=2000,link"`
	// Pipeline is the id of that run. All the results that one pipeline sends under one job name count.
	Pipeline string `json:"pipeline,omitempty" validate:"max=200,text"`
	// Leg names a part of the pipeline that can be retried alone: there, a new JobURL is a retry.
	Leg string `json:"leg,omitempty" validate:"max=200,text"`
}

// BuildName is the build that a result belongs to: its build label, or else its commit. Results that
// have neither make up one build with no name.
func (l *Labels) BuildName() string { return cmp.Or(l.Build, l.Commit) }

// PipelineKey names the CI run that sent the result with an id. One from no known run is a run of its own.
func (l *Labels) PipelineKey(id string) string { return cmp.Or(l.Pipeline, l.JobURL, id) }

var commitHash = regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`)

// ShortCommit cuts a label that is a whole commit hash to its first characters, and leaves any other.
func ShortCommit(label string) string {
	if commitHash.MatchString(label) {
		return label[:8]
	}
	return label
}

// Target says what a report is to be compared with.
type Target struct {
	// BaseBranch is the branch that a pull request targets; empty is the default branch.
	BaseBranch string `json:"base_branch,omitempty" validate:"max=200,text"`
	// MergeBase is the commit of that branch which the tested code holds, if known.
	MergeBase string `json:"merge_base,omitempty" validate:"max=200,text"`
}

// ConfigRef names a version of a test config.
type ConfigRef struct {
	Name    string `json:"name"`
	Version int64  `json:"version"`
}

func (r ConfigRef) String() string { return r.Name + " version " + strconv.FormatInt(r.Version, 10) }

// Withdrawal records that an admin took a mistaken report out of every comparison.
type Withdrawal struct {
	At     time.Time `json:"at"`
	By     string    `json:"by"`
	Reason string    `json:"reason"`
}
