package demo

import (
	"fmt"
	"strings"

	"shipgrade/grader/change"
	"shipgrade/grader/collect"
)

// lcov writes 120 lines for the source of each suite. The newest of the first three files' lines are the untested ones.
func (r run) lcov() []byte {
	var text []byte
	for i, suite := range suites {
		text = fmt.Appendf(text, "SF:src/%s.ts\n", strings.ToLower(suite))
		for line := 1; line <= 120; line++ {
			hits := 1
			if line <= 80 && line%(5+i) == 0 || i < changedFiles && line > 120-r.untested/(i+1) && line != 115 {
				hits = 0
			}
			text = fmt.Appendf(text, "DA:%d,%d\n", line, hits)
		}
		text = append(text, "end_of_record\n"...)
	}
	return text
}

const changedFiles = 3

// addChange makes the last 30 lines of the first files new.
func addChange(req *collect.Request) {
	var diff []byte
	for _, suite := range suites[:changedFiles] {
		diff = fmt.Appendf(diff, "--- a/src/%s.ts\n+++ b/src/%[1]s.ts\n@@ -90,0 +91,30 @@\n%s", strings.ToLower(suite), strings.Repeat("+step();\n", 30))
	}
	req.Change = func() (*change.Change, error) { return change.Parse(diff) }
}
