package views

import (
	"time"

	"shipgrade/grader"
)

func buildName(build string) string {
	if build == "" {
		return "reports with no build"
	}
	return "build " + build
}

// Scope words the builds that an acceptance holds for.
func Scope(a *grader.Acceptance) string {
	if a.ThisBuildOnly {
		return buildName(a.Build) + " only"
	}
	return "every build"
}

// term says until when an acceptance holds, or how it ended.
func term(a *grader.Acceptance, now time.Time) string {
	last := date(a.Ends().AddDate(0, 0, -1)) + " UTC"
	switch {
	case !a.ReopenedAt.IsZero():
		return "reopened by " + a.ReopenedBy + " on " + date(a.ReopenedAt)
	case !now.Before(a.Ends()):
		return "ended " + last
	}
	return "until " + last
}
