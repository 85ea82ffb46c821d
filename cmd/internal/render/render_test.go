package render

import (
	"strings"
	"testing"

	"shipgrade/grader/report"
	"shipgrade/grader/testkit"
)

func TestJUnitNamesTheShardThatNeverArrived(t *testing.T) {
	text, err := JUnit(&report.Report{
		Header: report.Header{Status: report.Error}, Readiness: report.Ended(report.Error, ""), Shards: report.Shards{Count: 1},
	})
	testkit.Must(t, err)
	testkit.Same(t, "the shard is named in "+text, strings.Contains(text, "Missing: shard 1."), true)
}

func TestASentenceHoldsNoMarkdown(t *testing.T) {
	testkit.Same(t, "a sentence", escapeMarkdown("<b> [x]\n@all"), `&lt;b&gt; \[x\] @&#8288;all`)
}
