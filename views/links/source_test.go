package links_test

import (
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/linemap"
	"shipgrade/grader/testkit"
	"shipgrade/views/links"
)

func TestLinesLinkToTheForgeThatRanTheJob(t *testing.T) {
	for job, want := range map[string]string{
		"https://git.test/shop/orders/actions/runs/5/attempts/2": "https://git.test/shop/orders/blob/abc/src/a%20%23.go#L3-L9",
		"https://git.test/shop/sub/orders/-/jobs/5":              "https://git.test/shop/sub/orders/-/blob/abc/src/a%20%23.go#L3-9",
		"https://jenkins.test/job/orders/5/":                     "",
	} {
		testkit.Same(t, job, links.Source(&grader.Labels{JobURL: job, Commit: "head"}, "abc", "src/a #.go", linemap.Range{3, 9}), want)
	}
}
