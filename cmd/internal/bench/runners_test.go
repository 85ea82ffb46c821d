package bench

import "fmt"

// runnerResults adds a file in a test runner's own format. Each test is a format with its name in it.
func (s *sample) runnerResults(name, head, between, tail, passed, failed string) {
	s.list("evidence", name, head, between, tail, func(i int) {
		s.printf(pick(s.fault(), failed, passed), fmt.Sprintf("Test_%s_%s_%d", s.word(), s.word(), i))
	})
}

func (s *sample) goTest() {
	const (
		event = `{"Time":"2026-10-24T14:02:00.123456Z","Package":"example.com/shop","Test":"%[1]s","Action":`
		start = event + `"run"}` + "\n" + event + `"output","Output":"=== RUN   %[1]s\n"}` + "\n"
	)
	s.runnerResults("go.json", "", "\n", "\n"+`{"Action":"fail","Package":"example.com/shop"}`, start+event+`"pass","Elapsed":0.01}`,
		start+event+`"output","Output":"    shop_test.go:9: got 500, want 200\n"}`+"\n"+event+`"fail","Elapsed":0.01}`)
}

func (s *sample) trx() {
	const result = `<UnitTestResult testName="%s" duration="00:00:00.0120000" outcome=`
	s.runnerResults("run.trx", "<TestRun><Results>", "\n", `</Results><ResultSummary outcome="Failed"/></TestRun>`, result+`"Passed"/>`,
		result+`"Failed"><Output><ErrorInfo><Message>got 500</Message></ErrorInfo></Output></UnitTestResult>`)
}

func (s *sample) nunit() {
	const result = `<test-case name="%s" classname="Shop.CartTests" duration="0.012" result=`
	s.runnerResults("nunit.xml", "<test-run>", "\n", "</test-run>", result+`"Passed"/>`, result+`"Failed"><failure><message>got 500</message></failure></test-case>`)
}

func (s *sample) xunit() {
	const result = `<test name="%s" type="Shop.CartTests" time="0.012" result=`
	s.runnerResults("xunit.xml", `<assembly name="Shop.dll">`, "\n", "</assembly>", result+`"Pass"/>`, result+`"Fail"><failure><message>got 500</message></failure></test>`)
}

func (s *sample) jest() {
	const result = `{"ancestorTitles":["cart"],"title":"%s","duration":12,"invocations":1,"status":`
	s.runnerResults("jest.json", `{"numTotalTestSuites":1,"testResults":[{"name":"cart.test.js","assertionResults":[`, ",", "]}]}",
		result+`"passed"}`, result+`"failed","failureMessages":["Error: got 500\n    at cart.test.js:9:1"]}`)
}

func (s *sample) playwright() {
	const result = `{"title":"%s","file":"cart.spec.js","line":9,"tests":[{"expectedStatus":"passed","status":`
	s.runnerResults("playwright.json", `{"suites":[{"title":"cart.spec.js","specs":[`, ",", "]}]}",
		result+`"expected","results":[{"duration":12}]}]}`, result+`"unexpected","results":[{"duration":12,"error":{"message":"got 500"}}]}]}`)
}

func (s *sample) ctrf() {
	const result = `{"name":"%s","suite":["cart"],"duration":12,"status":`
	s.runnerResults("ctrf.json", `{"reportFormat":"CTRF","results":{"tool":{"name":"mocha"},"tests":[`, ",", "]}}", result+`"passed"}`, result+`"failed","message":"got 500"}`)
}

func (s *sample) tap() {
	const result = "ok - %s\n  ---\n  duration_ms: 12\n"
	s.runnerResults("run.tap", "TAP version 13\n", "", fmt.Sprint("1..", s.size), result+"  ...\n", "not "+result+"  error: 'got 500'\n  ...\n")
}
