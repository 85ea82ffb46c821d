package ui

import (
	"time"

	"shipgrade/grader"
)

// BuildName words a build, which may be empty.
func BuildName(build string) string {
	if build == "" {
		return "reports with no build"
	}
	return "build " + grader.ShortCommit(build)
}

// AcceptanceScope words the builds that an acceptance holds for.
func AcceptanceScope(a *grader.Acceptance) string {
	if a.ThisBuildOnly {
		return BuildName(a.Build) + " only"
	}
	return "every build"
}

// AcceptanceTerm says until when an acceptance holds, or how it ended.
func AcceptanceTerm(a *grader.Acceptance, now time.Time) string {
	last := Date(a.Ends().AddDate(0, 0, -1)) + " UTC"
	switch {
	case !a.ReopenedAt.IsZero():
		return "reopened by " + a.ReopenedBy + " on " + Date(a.ReopenedAt)
	case !now.Before(a.Ends()):
		return "ended " + last
	}
	return "until " + last
}
