package tests_test

import (
	"html"
	"strings"
	"testing"

	"shipgrade/grader/formats/internal/formattest"
	"shipgrade/grader/wording"
)

func detailOf(t *testing.T, message, trace string) string {
	t.Helper()
	message = strings.ReplaceAll(html.EscapeString(message), "\n", "&#10;")
	cases := formattest.MustRead(t, inSuite(`<testcase name="a"><failure message="`+message+`">`+html.EscapeString(trace)+`</failure></testcase>`)).Cases
	return cases[len(cases)-1].Detail
}

func TestADetailOpensWithTheReason(t *testing.T) {
	const run, fail = "=== RUN   TestA\n", "--- FAIL: TestA (0.00s)\n"
	const python = "self = <T object>\n\n    def test_a(self):\n>       assert total == 4\nE       assert 3 == 4\nE        +  where 3 = total\n\nt.py:5: AssertionError"
	for runner, c := range map[string]struct{ message, trace, want string }{
		"Go":              {"Failed", run + "    a_test.go:3: seeded\n    a_test.go:4: got 3\n        in EUR\n    a_test.go:5: closed\n" + fail, "a_test.go:4: got 3\n    in EUR"},
		"Go, a long log":  {"Failed", run + strings.Repeat("    a_test.go:3: step\n", 9000) + "    a_test.go:4: no rows\n" + fail, "a_test.go:4: no rows"},
		"Go, a panic":     {"Failed", run + "    a_test.go:3: got here\n" + fail + "panic: nil map\n\ngoroutine 6 [running]:", "panic: nil map"},
		"Go, no message":  {"Failed", run + fail, "The test failed without a message."},
		"testify":         {"Failed", run + "    a_test.go:7: \n        \tError Trace:\ta_test.go:7\n        \tError:      \tNot equal:\n        \t            \texpected: 1\n        \tTest:       \tTestA\n" + fail, "a_test.go:7: Not equal:\nexpected: 1"},
		"pytest":          {"assert 3 == 4", python, "assert 3 == 4"},
		"an old pytest":   {python, python, "assert 3 == 4\n +  where 3 = total"},
		"a failed import": {"collection failure", "t.py:1: in <module>\n    import cart\nE   ImportError: no cart", "ImportError: no cart"},
		"unittest":        {"", "Traceback (most recent call last):\n  File \"t.py\", line 2, in a\n    add()\nKeyError: 'sku'", "KeyError: 'sku'"},
		"Newman":          {"expected 201 but got 200", "Failed 1 times.\nError message: expected 201 but got 200.", "expected 201 but got 200"},
		"Jest":            {"", "Error: expect(a).toBe(b)\n\nExpected: 3\nReceived: 2\n    at Object.toBe (a.js:1:3)", "Error: expect(a).toBe(b)\nExpected: 3\nReceived: 2"},
		"Surefire":        {"no rows", "java.lang.IllegalStateException: no rows\n\tat A.b(A.java:1)", "java.lang.IllegalStateException: no rows"},
		"Playwright":      {"a.spec.ts:10:5 pays", "  [firefox] › a.spec.ts:10:5 › pays\n\n    Error: Timed out\n        at a.spec.ts:12:3", "Error: Timed out"},
		"a long message":  {strings.Repeat("line\n", 9), "", strings.Repeat("line\n", 5) + "line …"},
	} {
		if got, _ := wording.SplitDetail(detailOf(t, c.message, c.trace)); got != c.want {
			t.Errorf("%s: got %q, want %q", runner, got, c.want)
		}
	}
}

func TestALongTraceKeepsBothEndsAndMarksTheCut(t *testing.T) {
	for _, frames := range []int{30, 3000, 30000} {
		got := detailOf(t, "no rows", "first\n"+strings.Repeat("\tat A.b(A.java:1)\n", frames)+"Caused by: last")
		if !strings.HasPrefix(got, "no rows\n\nfirst\n") || !strings.HasSuffix(got, "\nCaused by: last") || strings.Count(got, "[lines left out]") != 1 {
			t.Errorf("%d frames: got %q", frames, got)
		}
	}
}

func TestTheEndOfATraceShowsNoPartOfAKeyThatStartedBeforeIt(t *testing.T) {
	key := "-----BEGIN PRIVATE" + " KEY-----\n" + strings.Repeat("c2VjcmV0c2VjcmV0\n", 40) + "-----END PRIVATE KEY-----"
	for _, lines := range []int{30, 1700, 30000} {
		if got := detailOf(t, "no rows", strings.Repeat("some text\n", lines)+key); strings.Contains(got, "c2Vj") {
			t.Errorf("after %d lines: got %q", lines, got)
		}
	}
}
