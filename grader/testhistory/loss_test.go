package testhistory_test

import (
	"strings"
	"testing"

	"shipgrade/grader/testhistory"
	"shipgrade/grader/testkit"
)

// listed reads "suite:name" for each test, with "!" after one that failed and "?" after a skipped one. "_" is a space.
func listed(text string) (suites []testhistory.Suite) {
	for word := range strings.FieldsSeq(text) {
		suite, name, _ := strings.Cut(strings.ReplaceAll(word, "_", " "), ":")
		outcome := "p"
		if at := strings.Index("!?", name[len(name)-1:]); at >= 0 {
			name, outcome = name[:len(name)-1], "fs"[at:at+1]
		}
		suites = append(suites, testhistory.Suite{Name: suite, Tests: []string{name}, Outcomes: outcome})
	}
	return suites
}

func lossOf(before, after string) (missing, unreached string) {
	catalog, results := testhistory.Catalog{}.Add(listed(before))
	loss := catalog.Loss(&results, listed(after))
	for _, test := range loss.Missing {
		missing += test.Name
	}
	for _, test := range loss.Unreached {
		unreached += test.Name
	}
	return missing, unreached
}

func TestOnlyWhatMayBeTheSameTestMakesUpForOne(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{"deleted, with others added elsewhere", "x:a y:b y:c", "x:a x:d z:e", "bc"},
		{"skipped, with others added beside", "x:a x:b", "x:a x:b? x:c", "b"},
		{"renamed", "x:a x:b[1] x:b[2]", "x:a x:c[one] x:c[two]", ""},
		{"moved", "x:a y:b y:c", "x:a z:b w:c", ""},
		{"in a block that was renamed", "Cart:Cart_adds Cart:Cart_empties", "Bag:Bag_adds Bag:Bag_empties", ""},
		{"renamed where the suite repeats the name", "Cart_›_a:a", "Cart_›_b:b", ""},
		{"one new test for two", "x:a x:b y:a", "x:b z:a", "a"},
		{"one that is no longer skipped", "x:a x:b?", "x:b", "a"},
	} {
		missing, _ := lossOf(c.before, c.after)
		testkit.Same(t, c.name, missing, c.want)
	}
}

func TestTestsAreUnreachedWhereARunnerMayHaveStoppedAtAFailure(t *testing.T) {
	for _, c := range []struct{ name, after, want string }{
		{"stopped at once", "x:a x:b!", "cde"},
		{"stopped in its suite", "x:a x:b! y:e", "cd"},
		{"with failures listed first", "x:b! x:a y:e", "cd"},
		{"the rest written as skipped", "x:a x:b! x:c? x:d? y:e?", "cde"},
		{"stopped after the suite", "x:a x:b! x:c x:d", "e"},
		{"a test deleted beside the failure", "x:a x:b! x:c y:e", ""},
		{"a suite moved", "x:a x:b! x:c x:d z:e", ""},
		{"no failure", "x:a x:b", ""},
	} {
		_, unreached := lossOf("x:a x:b x:c x:d y:e", c.after)
		testkit.Same(t, c.name, unreached, c.want)
	}
}
