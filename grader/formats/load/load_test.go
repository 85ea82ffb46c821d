package load_test

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"strings"
	"testing"
	"time"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/formattest"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/formats/load"
	"shipgrade/grader/testkit"
)

func describe(f formattest.Facts) string {
	var parts []string
	for _, s := range f.Samples {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s %s %vms %d %v %s %s",
			s.Method, s.Label, s.Millis, s.Status, s.Answered, []string{"-", "good", "bad"}[s.Verdict], s.Detail)))
	}
	for _, c := range f.Checks {
		parts = append(parts, fmt.Sprintf("%s/%s +%d -%d", c.Group, c.Name, c.Passes, c.Fails))
	}
	for i, s := range f.Summaries {
		text := fmt.Sprintf("%d of %d failed", f.Outcomes[i].Failed, s.Requests)
		if s.Latency.P95 != nil {
			text += fmt.Sprint(", p95 ", *s.Latency.P95)
		}
		parts = append(parts, strings.Join(append([]string{text}, crossedIn(f.Outcomes[i])...), ", "))
	}
	return strings.Join(parts, "; ")
}

func crossedIn(o evidence.LoadOutcome) (crossed []string) {
	for _, threshold := range o.Thresholds {
		if threshold.Crossed {
			crossed = append(crossed, threshold.Metric+" "+threshold.Bound)
		}
	}
	return crossed
}

func wantLoad(t *testing.T, content, want string) {
	t.Helper()
	if got, err := formattest.Read(content); err != nil || describe(got) != want {
		t.Errorf("reading %.300q:\ngot  %s (%v)\nwant %s", content, describe(got), err, want)
	}
}

const (
	k6Export = `{"metrics": {"http_reqs": {"count": 10}, "checks": {"passes": 9, "fails": 3},
		"http_req_failed": {"passes": 2, "fails": 8, "thresholds": {"rate<0.1": true}},
		"http_req_duration": {"min": 1, "max": 9, "p(95)": 8, "thresholds": {"p(95)<9": false}},
		"http_req_duration{expected_response:true}": {"p(95)": 8.5}},
		"root_group": {"groups": {"cart": {"path": "::cart", "checks": {"ok": {"name": "ok", "passes": 8, "fails": 2}}}}}}`
	k6Handled = `{"root_group": {"groups": [{"path": "::cart", "checks": [{"name": "ok", "passes": 8, "fails": 2}]}]},
		"setup_data": {"token": 1}, "metrics": {"http_reqs": {"values": {"count": 10}}, "checks": {"values": {"passes": 9, "fails": 3}},
		"http_req_failed": {"values": {"passes": 2, "fails": 8}, "thresholds": {"rate<0.1": {"ok": false}}},
		"http_req_duration": {"values": {"min": 1, "max": 9, "p(95)": 8}, "thresholds": {"p(95)<9": {"ok": true}}}}}`
	k6Machine = `{"metadata": {"k6Version": "1.5.0"}, "results": {"metrics": [{"name": "http_reqs", "values": {"count": 10}},
		{"name": "http_req_failed", "values": {"matches": 2, "total": 10}}, {"name": "http_req_duration", "values": {"min": 1, "p(95)": 8}}],
		"checks": {"metrics": [{"name": "checks_succeeded", "values": {"matches": 9, "total": 12}}],
		"results": [{"name": "ok", "passes": 8, "fails": 2}]}}, "version": "1.0.0"}`
	k6Lines = `{"type":"Metric","data":{"name":"http_req_duration","thresholds":[]},"metric":"http_req_duration"}
{"metric":"http_req_duration","type":"Point","data":{"value":4.5,"tags":{"method":"GET","name":"${}/a/${}","status":"500"}}}
{"metric":"http_req_duration","type":"Point","data":{"value":30,"tags":{"url":"/b","status":"0"}}}
{"metric":"http_req_waiting","type":"Point","data":{"value":4,"tags":null}}
{"metric":"checks","type":"Point","data":{"value":0,"tags":{"check":"ok","group":"::a::b"}}}
`
	vegetaLines = `{"attack":"","seq":0,"code":499,"latency":1500000,"error":"499","method":"GET","url":"http://a.test/"}
{"attack":"","seq":1,"code":500,"latency":2000000,"error":"oops"}
{"attack":"","seq":2,"code":0,"latency":1000,"error":"refused"}
{"attack":"","seq":3,"code":0,"latency":0,"error":"no targets to attack"}
`
	jmeterRows = "timeStamp,elapsed,label,responseCode,success,failureMessage\n" +
		"1700000000000,12,\"a, b\",200,false,\"two\nlines\"\n1700000000001,3,c,Non HTTP response code: x,false,\n1700000000002,7,c,404,true,\n"
	jmeterTree = `<testResults><sample t="9" lt="1" s="false" lb="buy" rc="" rm="m"><httpSample t="4" s="true" lb="inner"/>
		<assertionResult><failureMessage>no total</failureMessage></assertionResult></sample><httpSample t="2" s="true" lb="home" rc="200"/></testResults>`
)

func TestEveryK6SummaryLayoutSaysTheSame(t *testing.T) {
	wantLoad(t, k6Export, "cart/ok +8 -2; / +1 -1; 2 of 10 failed, p95 8, http_req_failed rate<0.1")
	wantLoad(t, k6Handled, "cart/ok +8 -2; / +1 -1; 2 of 10 failed, p95 8, http_req_failed rate<0.1")
	wantLoad(t, k6Machine, "/ok +8 -2; / +1 -1; 2 of 10 failed, p95 8")
}

func TestRequestsThatNeverConnectedDoNotSpeedUpAK6Summary(t *testing.T) {
	wantLoad(t, strings.Replace(k6Export, `"min": 1`, `"min": 0`, 1), "cart/ok +8 -2; / +1 -1; 2 of 10 failed, p95 8.5, http_req_failed rate<0.1")
	wantLoad(t, `{"metrics": {"http_reqs": {"count": 4}, "http_req_duration": {"max": 0}}}`, "4 of 4 failed")
}

func TestTheK6StreamGivesRequestsAndChecks(t *testing.T) {
	wantLoad(t, k6Lines, "GET /a/{id} 4.5ms 500 true -; /b 30ms 0 false -; a › b/ok +0 -1")
}

func TestAVegetaCallPassesWithAStatusFrom200To399(t *testing.T) {
	wantLoad(t, vegetaLines, "GET http://a.test/ 1.5ms 499 true bad 499; 2ms 500 true bad oops; 0.001ms 0 false bad refused")
	for status, want := range map[int]string{199: "bad", 200: "good", 399: "good", 400: "bad"} {
		wantLoad(t, fmt.Sprintf(`{"attack":"","seq":0,"code":%d,"latency":0}`, status), fmt.Sprintf("0ms %d true %s", status, want))
	}
}

func TestVegetasOtherEncodingsSayWhatToRun(t *testing.T) {
	type Result struct {
		Attack    string
		Seq       uint64
		Code      uint16
		Timestamp time.Time
		Latency   time.Duration
		BytesOut  uint64
	}
	var binary bytes.Buffer
	testkit.Must(t, gob.NewEncoder(&binary).Encode(Result{Code: 200}))
	for _, content := range []string{binary.String(), "1700000000000000000,200,1500000,0,12,,aGk=,,0\n"} {
		_, err := formattest.ReadNamed("results.bin", content)
		formattest.WantError(t, err, "vegeta encode")
		if !formattest.MayBeSkipped(err) {
			t.Error("a folder may hold it beside its encoded twin")
		}
		_, err = formattest.ReadNamed("results.json", content)
		formattest.WantError(t, err, "vegeta encode")
		if formattest.MayBeSkipped(err) {
			t.Error("under the name of JSON it must not be passed over")
		}
	}
}

func TestJMeterRowsAreJudgedBySuccessWithAnyDelimiter(t *testing.T) {
	for _, delimiter := range []string{",", ";", "\t", "|", "¦"} {
		wantLoad(t, strings.ReplaceAll(strings.ReplaceAll(jmeterRows, ",", delimiter), "a"+delimiter+" b", "a, b"),
			"a, b 12ms 200 true bad two\nlines; c 3ms 0 false bad; c 7ms 404 true good")
		wantLoad(t, strings.ReplaceAll("2026/01/02 10:00:00.123,5,home,200,OK,users 1-1,text,true,10\r\n", ",", delimiter), "home 5ms 200 true good")
	}
}

func TestJMeterColumnsAreFoundByName(t *testing.T) {
	wantLoad(t, "success,label,timeStamp\nTRUE,a,1\n,,\nlabel,Response Code,elapsed\nb,399,4\nb,400,5\n",
		"a -1ms 0 true good; b 4ms 399 true good; b 5ms 400 true bad")
}

func TestJMeterSubSamplesAreLeftOutUnlessThatHidesAFailure(t *testing.T) {
	for rows, want := range map[string]int{
		"a,true a-0,true a-1,true a-1-0,true": 1,
		"a-0,true a-1,false a,false":          1,
		"a,true a-1,true":                     2,
		"a-0,true a-1,true":                   2,
		"a,true a-0,true a-1,false":           2,
	} {
		got, err := formattest.Read("elapsed,label,success\n1," + strings.ReplaceAll(rows, " ", "\n1,"))
		if err != nil || len(got.Samples) != want {
			t.Errorf("%s: got %s (%v), want %d samples", rows, describe(got), err, want)
		}
	}
	wantLoad(t, jmeterTree, "buy 9ms 0 true bad no total; home 2ms 200 true good")
}

// jmeterJourney is a row for each success, and a transaction of two samples with its success and its number of failures.
func jmeterJourney(transaction string, successes ...string) string {
	rows := "elapsed,label,success,responseMessage\n"
	for _, success := range successes {
		rows += "1,step," + success + ",OK\n"
	}
	success, failures, _ := strings.Cut(transaction, " ")
	return rows + "2,journey," + success + `,"Number of samples in transaction : 2, number of failing samples : ` + failures + `"`
}

func TestAJMeterTransactionCountsOnlyWhereItsSamplesDoNot(t *testing.T) {
	const (
		good, bad = "step 1ms 0 true good; ", "step 1ms 0 true bad OK; "
		failed    = "journey 2ms 0 true bad Number of samples in transaction : 2, number of failing samples : "
		step      = `<httpSample t="1" s="true" lb="step"/>`
		journey   = `<sample t="2" s="true" lb="journey" rm="Number of samples in transaction : 1, number of failing samples : 0">`
	)
	for content, want := range map[string]string{
		jmeterJourney("true 0", "true", "true"):                             good + good,
		jmeterJourney("false 1", "true", "false"):                           good + bad,
		jmeterJourney("true 0", "true"):                                     good + "journey 2ms 0 true good",
		jmeterJourney("false 1", "true", "true"):                            good + good + failed + "1",
		jmeterJourney("false 0", "true", "false"):                           good + bad + failed + "0",
		jmeterJourney("true 0", "true", "true") + "\n1,journey-0,true,OK":   good + good + "journey 2ms 0 true good",
		"<testResults>" + step + journey + "</sample></testResults>":        good,
		"<testResults>" + step + journey + step + "</sample></testResults>": good + "journey 2ms 0 true good",
	} {
		wantLoad(t, content, strings.TrimSuffix(want, "; "))
	}
}

func TestBrokenLoadResultsNameThePosition(t *testing.T) {
	for content, want := range map[string]string{
		k6Export[:200]:                                              "cut short after 200 bytes",
		k6Lines + `{"metric":"checks"`:                              "cut short",
		k6Lines + `{"level":"error"}`:                               "neither a k6 metric nor a point",
		strings.Replace(k6Export, `"count": 10`, `"count": 1`, 1):   "http_req_failed: more requests failed",
		strings.Replace(k6Export, `"fails": 2}`, `"fails": -2}`, 1): "whole number",
		strings.Replace(k6Export, `"min": 1`, `"min": -1`, 1):       "http_req_duration: a time",
		vegetaLines + `{"seq":4}`:                                   "needs a code and a latency",
		jmeterRows + "1700000000003,7,c":                            "line 6: the row has 3 fields",
		jmeterRows + "1700000000003,7,\"c":                          "line 6: the CSV is cut short",
		jmeterRows + "1700000000003,NaN,c,200,true,":                "line 6: a sample's time",
		jmeterRows + "1700000000003,7,c,200,tr,":                    "line 6: a sample's success",
		"elapsed,label,success,bytes\r1,a,false,9\r":                "CR alone",
		"elapsed,label,success,SampleCount\n70,a,true,10":           "Statistical",
		strings.TrimSuffix(jmeterTree, "</testResults>"):            "the XML is cut short",
		`<testResults><testcase/></testResults>`:                    "<testcase> is not a JMeter sample",
		"timestamp,label,success\n1,a,true":                         "no known kind",
	} {
		formattest.Refused(t, content, want)
	}
}

func TestAJMeterRowHasALimit(t *testing.T) {
	testkit.Must(t, formattest.ReadWithin(10_000, load.ReadJMeterCSV, jmeterRows+strings.Repeat("1,7,c,200,true,\n", 5000)))
	formattest.WantError(t, formattest.ReadWithin(10_000, load.ReadJMeterCSV, jmeterRows+"1,7,\""+strings.Repeat("c\n", 10_000)), "larger than the limit")
}

func fuzzLoad(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		got, _ := formattest.Read(content)
		for _, s := range got.Samples {
			if inRange := s.Millis >= -1 && s.Millis <= evidence.MaxMillis; !inRange {
				t.Fatalf("unfit sample %+v", s)
			}
		}
		for _, c := range got.Checks {
			if c.Passes < 0 || c.Fails < 0 {
				t.Fatalf("unfit check %+v", c)
			}
		}
		for _, s := range got.Summaries {
			if s.Unanswered < 0 || s.Unanswered > s.Requests {
				t.Fatalf("unfit summary %+v", s)
			}
		}
		for _, o := range got.Outcomes {
			if o.Decided < 0 || o.Decided > o.Failed || o.Failed > o.Requests || o.Dropped < 0 {
				t.Fatalf("unfit outcome %+v", o)
			}
		}
	})
}

func FuzzK6GivesFitCounts(f *testing.F) {
	fuzzLoad(f, k6Export, k6Handled, k6Machine, k6Lines, k6Points("trend", `"p(95) < 2"`, 1, 3))
}
func FuzzJMeterGivesFitSamples(f *testing.F) {
	fuzzLoad(f, jmeterRows, jmeterTree, jmeterJourney("true 0", "true"))
}
func FuzzVegetaGivesFitSamples(f *testing.F) { fuzzLoad(f, vegetaLines) }

func TestARowHasALimitOnItsFields(t *testing.T) {
	formattest.Refused(t, "timeStamp,elapsed,label,success\n"+strings.Repeat(",", 2_000_000+scan.HeadBytes), "line 2: the row holds more than the limit")
}

func TestAVegetaErrorDoesNotRepeatItsURL(t *testing.T) {
	wantLoad(t, `{"attack":"","seq":0,"code":0,"latency":0,"url":"/a","error":"Get \"http://shop:80/reset/s3cr3t\": dial tcp: refused"}`,
		"/a 0ms 0 false bad dial tcp: refused")
}

func TestATableIsFoundUnderATitle(t *testing.T) {
	for _, above := range []string{"sep=,\n", "\"sep=,\"\r\n", "Load test of cart\n\n", "# build: 7\n# host: \"a\n,,,\n"} {
		wantLoad(t, above+"timeStamp,elapsed,label,success\n1,7,a,false\n", "a 7ms 0 true bad")
	}
	const row = "1700000000000,7,a,200,OK,t 1-1,text,true\n"
	wantLoad(t, "sep=,\n"+row, "a 7ms 200 true good")
	formattest.Refused(t, row[9:]+row, "no known kind")
	formattest.Refused(t, "Title\n\ntimeStamp,elapsed,label,success\n1,7\n", "line 4: the row has 2 fields")
}
