package regression

import (
	"maps"
	"slices"
	"strings"

	"shipgrade/grader"
)

// maxNesting bounds how many tests above a subtest are looked for.
const maxNesting = 32

// A goTest is a Go test in one file of results.
type goTest struct {
	file int
	attempt
}

// A goFailure is the place of a Go test's finding, and whether the test printed anything itself.
type goFailure struct {
	finding int
	printed bool
}

// foldParents counts each Go test that failed only through its subtests in the finding of one of
// them, under an alias. A parent that printed anything keeps its finding: that may be a failure of
// its own, which accepting the subtest must not hide.
func (t *tests) foldParents() {
	// In this order a subtest comes before its parents.
	order := slices.SortedFunc(maps.Keys(t.goFailures), func(a, b goTest) int { return strings.Compare(b.name, a.name) })
	claimed := map[goTest]bool{}
	for _, test := range order {
		child := &t.findings[t.goFailures[test].finding]
		for n := 0; n < maxNesting && child.Count > 0 && strings.Contains(test.name, "/"); n++ {
			test.name = test.name[:strings.LastIndexByte(test.name, '/')]
			failure, failed := t.goFailures[test]
			if !failed || claimed[test] || t.findings[failure.finding].Check != child.Check {
				continue
			}
			claimed[test] = true
			if parent := &t.findings[failure.finding]; failure.printed {
				parent.Detail = strings.Replace(parent.Detail+"\n\n", "\n\n", "\nA subtest of it failed, which may be the only reason.\n\n", 1)
			} else {
				child.Aliases = grader.AddAliases(child.Aliases, grader.Alias{Field: parent.Field, Count: parent.Count})
				child.Count, parent.Count = child.Count+parent.Count, 0
			}
		}
	}
	t.findings = slices.DeleteFunc(t.findings, func(f grader.Finding) bool { return f.Count == 0 })
}

// noteGoFailure keeps track of the finding that a failed Go test has just been counted in.
func (t *tests) noteGoFailure(id attempt, printed bool) {
	test := goTest{t.fileNumber, id}
	t.goFailures[test] = goFailure{finding: t.failing[id], printed: printed || t.goFailures[test].printed}
}
