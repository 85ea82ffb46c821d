package qualityinput_test

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/collect/qualityinput"
)

func TestUnreadTestResultsInAFolderMayNotHideAFailure(t *testing.T) {
	const passed, failed = `<testsuite><testcase name="a"/></testsuite>`, `<testsuite><testcase name="a"><failure/></testcase></testsuite>`
	const mocha = `{"stats": {"tests": 2, "passes": 1, "failures": 1}}`
	for read, want := range map[string]string{
		passed:           "out/mocha.json: test results in Mocha JSON are not read, and these show 1 failure",
		`{"issues": []}`: "out/mocha.json: test results in Mocha JSON are not read, and there are no others",
		failed:           "<nil>",
	} {
		folder := collecttest.Request(collecttest.Tree("out/read", read, "out/mocha.json", mocha), "out")
		_, err := qualityinput.Read(t.Context(), &qualityinput.Request{Evidence: folder.Evidence})
		if !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("beside %s: got %v, want %s", read, err, want)
		}
	}
}
