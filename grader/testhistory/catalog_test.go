package testhistory_test

import (
	"testing"

	"shipgrade/grader/testhistory"
	"shipgrade/grader/testkit"
)

func FuzzACatalogReadsBackAsItWasWritten(f *testing.F) {
	f.Add("suite", "\tname\n", "")
	f.Fuzz(func(t *testing.T, suite, first, second string) {
		suites := []testhistory.Suite{{Name: suite, Tests: []string{first, second}, Outcomes: "pf"}, {Tests: []string{suite}, Outcomes: "s"}}
		testkit.Must(t, testhistory.Normalize(suites))
		written, _ := testhistory.Catalog{}.Add(suites)
		data, err := written.MarshalBinary()
		testkit.Must(t, err)
		var read testhistory.Catalog
		testkit.Must(t, read.UnmarshalBinary(data))
		testkit.Same(t, "the catalog", read, written)
	})
}
