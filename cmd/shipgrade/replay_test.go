package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"shipgrade/cmd/internal/replay"
	"shipgrade/grader"
	"shipgrade/grader/evidence"
	"shipgrade/grader/report"
)

func answering(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }
}

func TestReplaySendsToTheTargetAlone(t *testing.T) {
	other := newWitness(t, nil)
	target := newWitness(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", other.url+"/next")
		w.WriteHeader(http.StatusFound)
	})
	host := strings.TrimPrefix(other.url, "http://")
	recording := writeRecording(t,
		recordedCall{request: "GET " + other.url + "/a", status: http.StatusFound, sent: http.Header{"Host": {host}}},
		recordedCall{request: "GET " + other.url + "//" + host + "/b", status: http.StatusFound})
	shipgrade(t, "replay", recording, "--target", target.url, "--concurrency", "1").want(exitReady)
	equal(t, "the target's calls", target.saw(), []string{"GET /a", "GET //" + host + "/b"})
	equal(t, "calls elsewhere", len(other.saw()), 0)
	traces := target.header("Traceparent")
	equal(t, "each call has a trace of its own", len(traces[0]) == 55 && traces[0] != traces[1], true)
}

func TestReplayTakesOneOriginOfACaptureAndSaysWhich(t *testing.T) {
	target, saved := newWitness(t, nil), filepath.Join(t.TempDir(), "saved")
	const app, fonts = "http://127.0.0.2:0", "http://127.0.0.3:0"
	recording := writeRecording(t, recordedCall{request: "GET " + fonts + "/font"}, recordedCall{request: "GET " + app + "/a"}, recordedCall{request: "GET " + app + "/b"})
	contains(t, shipgrade(t, "replay", recording, "--target", target.url+"/base", "--concurrency", "1", "--save", saved).want(exitReady).stderr, "2 calls to "+app, "--origin "+app)
	equal(t, "the calls", target.saw(), []string{"GET /base/a", "GET /base/b"})
	shipgrade(t, "grade", saved, "--recording", recording, "--origin", app).want(exitReady)
	shipgrade(t, "grade", saved, "--recording", recording).want(exitNotReady)
	shipgrade(t, "grade", saved, "--recording", recording, "--origin", "http://127.0.0.4:0").refused("--origin")
	shipgrade(t, "replay", recording, "--target", target.url, "--origin", "http://127.0.0.4:0").refused("--origin", app, fonts)
}

func TestReplayNamesEveryMissingSecretBeforeItSendsAnything(t *testing.T) {
	target := newWitness(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer live-key-0123456789" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	recording := writeRecording(t,
		recordedCall{request: "POST /a", sent: bearer("{{secret:TOKEN}}"), body: `{"password":"{{secret:PASSWORD}}"}`},
		recordedCall{request: "GET /wrong", sent: bearer("{{secret:TOKEN_2}}"), status: http.StatusUnauthorized},
		recordedCall{request: "GET /none", status: http.StatusUnauthorized})
	args := []string{"replay", recording, "--target", target.url, "--json"}
	refusal := shipgrade(t, args...)
	refusal.refused("2 secrets", "SHIPGRADE_SECRET_TOKEN,", "SHIPGRADE_SECRET_PASSWORD", "--header 'Authorization")
	equal(t, "calls", len(target.saw()), 0)

	t.Setenv("SHIPGRADE_SECRET_PASSWORD", `a"b-secret-1`)
	saved := t.TempDir()
	ran := shipgrade(t, append(args, "--header", "authorization: Bearer live-key-0123456789", "--save", saved)...).want(exitReady)
	equal(t, "the first call", target.saw()[0], `POST /a {"password":"a\"b-secret-1"}`)
	for _, secret := range []string{"live-key", "b-secret"} {
		equal(t, "shows "+secret, strings.Contains(ran.stdout+ran.stderr+read(t, filepath.Join(saved, "replay.har")), secret), false)
	}
}

func TestAWallOf401sIsOneCauseAndNoFinding(t *testing.T) {
	target := listenWith(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/open" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	calls := slices.Repeat([]recordedCall{{request: "GET /open"}}, 5)
	for _, path := range []string{"/a", "/b", "/c"} {
		calls = append(calls, recordedCall{request: "GET " + path, sent: bearer("expired")})
	}
	report := shipgrade(t, "replay", writeRecording(t, calls...), "--target", target, "--json").want(exitNoVerdict).report()
	contains(t, report.Readiness.Summary, "401 to 3 calls", "--header")
	equal(t, "findings", len(report.Measurements.Findings(grader.Regression)), 0)
}

func TestReplayWaitsForTheTargetAndThenGivesUp(t *testing.T) {
	var asked atomic.Int64
	target := newWitness(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/never" || asked.Add(1) < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	recording := writeRecording(t, recordedCall{request: "GET /a"})
	shipgrade(t, "replay", recording, "--target", target.url, "--ready-path", "/up").want(exitReady)
	equal(t, "the calls", target.saw(), []string{"GET /up", "GET /up", "GET /up", "GET /a"})
	contains(t, shipgrade(t, "replay", recording, "--target", target.url, "--ready-path", "/never", "--wait", "0").want(exitNoVerdict).stderr, "not ready", "503")
}

func TestACallThatOutlastsTheTimeOutFails(t *testing.T) {
	target := listenWith(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	contains(t, shipgrade(t, "replay", writeRecording(t, recordedCall{request: "GET /a"}), "--target", target, "--timeout", "20ms").want(exitNoVerdict).stdout,
		"answered none", "--timeout")
}

func TestIndependentCallsRunSideBySideUpToTheLimit(t *testing.T) {
	const limit = 4
	var together sync.WaitGroup
	var arrived, inside, most atomic.Int64
	together.Add(limit)
	target := listenWith(t, func(http.ResponseWriter, *http.Request) {
		defer inside.Add(-1)
		if now := inside.Add(1); now > limit {
			most.Store(now)
		}
		if arrived.Add(1) <= limit {
			together.Done()
			together.Wait()
		}
	})
	var calls []recordedCall
	for i := range 40 {
		calls = append(calls, recordedCall{request: fmt.Sprintf("GET /items/%d", i)})
	}
	shipgrade(t, "replay", writeRecording(t, calls...), "--target", target, "--concurrency", fmt.Sprint(limit)).want(exitReady)
	equal(t, "calls at once beyond the limit", most.Load(), 0)
}

func TestAnUnchangedStatefulServicePassesWithOtherIDs(t *testing.T) {
	var mu sync.Mutex
	var ids []string
	target := listenWith(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		switch id := strings.TrimPrefix(r.URL.Path, "/notes/"); {
		case r.Method == http.MethodPost:
			ids = append(ids, fmt.Sprintf(`{"id":%d}`, 500+len(ids)))
			w.WriteHeader(http.StatusCreated)
			fmt.Fprint(w, ids[len(ids)-1])
		case r.URL.Path == "/notes":
			fmt.Fprintf(w, "[%s]", strings.Join(ids, ","))
		case slices.Contains(ids, `{"id":`+id+`}`):
			fmt.Fprintf(w, `{"id":%s}`, id)
		}
	})
	var calls []recordedCall
	var list []string
	for id := 1; id <= 20; id++ {
		list = append(list, fmt.Sprintf(`{"id":%d}`, id))
		calls = append(calls, recordedCall{request: "POST /notes", status: http.StatusCreated, answer: list[id-1]},
			recordedCall{request: fmt.Sprintf("GET /notes/%d", id), answer: list[id-1]})
		if id%5 == 0 {
			calls = append(calls, recordedCall{request: "GET /notes", answer: "[" + strings.Join(list, ",") + "]"})
		}
	}
	rate := shipgrade(t, "replay", writeRecording(t, calls...), "--target", target, "--json").want(exitReady).report().Measurements.Regression
	equal(t, "passed", rate.Passed, int64(len(calls)))
}

func TestEveryPassIsComparedAndSavedAlike(t *testing.T) {
	var calls atomic.Int64
	target := listenWith(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"ok":%t}`, calls.Add(1) != 77) })
	recording := writeRecording(t, recordedCall{request: "GET /a", answer: `{"ok":true}`}, recordedCall{request: "GET /b", answer: `{"ok": true}`})
	saved := t.TempDir()
	live := shipgrade(t, "replay", recording, "--target", target, "--repeat", "50", "--save", saved, "--json").want(exitReady).report()
	equal(t, "passed and total", []int64{live.Measurements.Regression.Passed, live.Measurements.Regression.Total}, []int64{99, 100})
	equal(t, "transactions", live.Measurements.Performance.Transactions, 100)
	equal(t, "the measurements", shipgrade(t, "grade", saved, "--recording", recording, "--json").report().Measurements, live.Measurements)
	shipgrade(t, "replay", recording, "--target", target, "--save", saved).refused("--save", "not empty")
	shipgrade(t, "grade", saved, "--recording", writeRecording(t, recordedCall{request: "POST /a"})).refused("another recording")
	shipgrade(t, "grade", saved, recording, "--recording", recording).refused("other traffic")
}

func TestALuckyRerunDoesNotUndoAFailedRun(t *testing.T) {
	var calls atomic.Int64
	target := listenWith(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, calls.Add(1) > 1) })
	ran := shipgrade(t, "replay", writeRecording(t, recordedCall{request: "GET /a", answer: "true"}), "--target", target, "--runs", "3", "--json").want(exitNotReady)
	confidence := ran.report().Readiness.Confidence
	equal(t, "runs", confidence.Runs, 3)
	equal(t, "Regression disagreed", slices.Contains(confidence.Disagreed, grader.Regression), true)
	equal(t, "confidence", confidence.Value, confidence.RerunAgreement)
	equal(t, "the verdict that is printed", ran.report().Readiness.Verdict, grader.NotReady)
	contains(t, strings.Join(ran.report().Notices, "\n"), "run 1 of 3")
}

func TestALinkToTheTargetIsNoDifference(t *testing.T) {
	target := listenWith(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, `{"self":"http://%s/a"}`, r.Host) })
	shipgrade(t, "replay", writeRecording(t, recordedCall{request: "GET /a", answer: `{"self":"` + recordedOrigin + `/a"}`}), "--target", target).want(exitReady)
}

func TestTheAuthProbeIsBoundedSafeAndCountsOnlyInSecurity(t *testing.T) {
	calls := []recordedCall{{request: "POST /write", sent: bearer("k")}, {request: "GET /open"}}
	for i := range 30 {
		read := recordedCall{request: "GET /kind-" + strings.Repeat("a", i/10+1) + string(rune('a'+i%10)), sent: bearer("k")}
		calls = append(calls, read, read)
	}
	recording := writeRecording(t, calls...)
	replayWith := func(config string) (report.Report, *witness) {
		target := newWitness(t, nil)
		return shipgrade(t, "replay", recording, "--target", target.url, "--json", "--config", write(t, t.TempDir(), "c.yaml", config)).report(), target
	}
	_, target := replayWith("{}")
	equal(t, "calls with no probe configured", len(target.saw()), len(calls))

	report, target := replayWith("replay: {auth_probe: {header: authorization}}")
	probes := target.saw()[len(calls):]
	equal(t, "credentials sent by probes", target.header("Authorization")[len(calls):], make([]string, 25))
	equal(t, "a write was probed", slices.Contains(probes, "POST /write"), false)
	equal(t, "Security", letters(report)[grader.Security], grader.F)
	equal(t, "counted calls", []int64{report.Measurements.Regression.Total, report.Measurements.Performance.Transactions}, []int64{62, 62})
	contains(t, strings.Join(report.Notices, "\n"), "first 25 of 30 endpoints")
	unverified := slices.DeleteFunc(report.Measurements.Security.Findings, func(f grader.Finding) bool { return f.Check != "auth_unverified" })
	equal(t, "findings for the endpoints not tried", len(unverified), 5)

	report, _ = replayWith("replay: {auth_probe: {cookie: sid}}")
	equal(t, "Security with no probe sent", letters(report)[grader.Security], grader.C)
	contains(t, report.Measurements.Security.Findings[0].Detail, "sent nothing")
}

func TestAFaultThatWasNotTriedIsNotGradedIfResilienceBlocks(t *testing.T) {
	recording, target := writeRecording(t, recordedCall{request: "GET /a"}), newWitness(t, nil)
	for role, code := range map[string]int{"advises": 0, "blocks": 3} {
		config := write(t, t.TempDir(), "c.yaml", "readiness: {families: {resilience: {role: "+role+"}}}\nreplay: {chaos: [{fault: reset}]}")
		ran := shipgrade(t, "replay", recording, "--target", target.url, "--json", "--config", config)
		equal(t, "exit code where Resilience "+role, ran.exit, code)
		contains(t, ran.stdout, "no fault was injected")
	}
}

func TestARecordedSignUpHoldsNoPasswordAndReplaysWithOneSecret(t *testing.T) {
	target := listenWith(t, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("password1") != "a&b c" || r.FormValue("password2") != "a&b c" {
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	path := filepath.Join(t.TempDir(), "signup.har")
	file, err := replay.CreateHAR(path)
	if err != nil {
		t.Fatal(err)
	}
	form := evidence.Message{
		Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, Body: []byte("password1=tulip&password2=tulip"), BodyKnown: true,
	}
	signUp := &evidence.Exchange{Method: "POST", URL: &url.URL{Scheme: "http", Host: "shop.test", Path: "/signup"}, Status: 200, Request: form}
	if err := errors.Join(file.Write(signUp), file.Close()); err != nil {
		t.Fatal(err)
	}
	recorded, _ := os.ReadFile(path)
	equal(t, "the password is in the file", strings.Contains(string(recorded), "tulip"), false)
	t.Setenv("SHIPGRADE_SECRET_PASSWORD1", "a&b c")
	equal(t, "exit code", shipgrade(t, "replay", path, "--target", target).exit, 0)
}

func TestReplayRefusesBadFlagsBeforeItSendsAnything(t *testing.T) {
	target, recording := newWitness(t, nil), writeRecording(t, recordedCall{request: "GET /a"})
	for _, flags := range [][]string{
		{"--concurrency", "0"}, {"--rate=-1"}, {"--rate", "NaN"}, {"--repeat", "0"}, {"--runs", "0"}, {"--timeout", "0s"}, {"--header", "Authorization: "},
		{"--header", "no colon"}, {"--ready-path", "healthz"}, {"--origin", "shop"}, {"--dependency", "payments"}, {"--dependency", "payments=1"},
	} {
		flag, _, _ := strings.Cut(flags[0], "=")
		shipgrade(t, append([]string{"replay", recording, "--target", target.url}, flags...)...).refused(flag)
	}
	shipgrade(t, "replay", recording, "--target", "localhost:8080").refused("--target")
	shipgrade(t, "replay", recording, "--target", target.url, "--noise", write(t, t.TempDir(), "cut.har", `{"log":{"entries":[`)).refused("cut.har")
	shipgrade(t, "replay", readyFile, "--target", target.url).refused("no inbound HTTP call")
	equal(t, "calls", len(target.saw()), 0)
}

func TestALiveShadowRunComparesTheCandidateWithTheBaseline(t *testing.T) {
	recording := writeRecording(t, recordedCall{request: "GET /a", answer: "recorded"}, recordedCall{request: "GET /b", answer: "recorded"})
	shadow := func(baseline, candidate string) result {
		return shipgrade(t, "rollout", recording, "--baseline", baseline, "--candidate", candidate)
	}
	baseline := listenWith(t, answering("today"))
	shadow(baseline, listenWith(t, answering("today"))).want(exitReady)
	// Only one call differs: the two run side by side, so either could be the first frame.
	candidate := listenWith(t, func(w http.ResponseWriter, r *http.Request) {
		answering(map[string]string{"/a": "recorded", "/b": "today"}[r.URL.Path])(w, r)
	})
	contains(t, shadow(baseline, candidate).want(exitNotReady).stdout, "NO-GO", "1 of 2 frames", "GET /a")
	shadow(baseline, baseline+"/").refused("itself")
	shadow(baseline, recording).refused("--candidate")
	shadow(listenWith(t, http.NotFound), listenWith(t, http.NotFound)).refused("does not exercise")
}

func TestTheAuthProbeAvoidsWhatWasDeletedAndSaysWhatItCannotTell(t *testing.T) {
	var recorded []recordedCall
	for _, request := range []string{"GET /find?item=1", "GET /find?item=2", "GET /items/2", "DELETE /items/2"} {
		recorded = append(recorded, recordedCall{request: request, sent: bearer("k")})
	}
	var deleted atomic.Bool
	target := listenWith(t, func(w http.ResponseWriter, r *http.Request) {
		if deleted.Load() && strings.HasSuffix(r.RequestURI, "2") {
			w.WriteHeader(http.StatusNotFound)
		}
		deleted.CompareAndSwap(false, r.Method == http.MethodDelete)
	})
	config := write(t, t.TempDir(), "c.yaml", "replay: {auth_probe: {header: Authorization}}")
	ran := shipgrade(t, "replay", writeRecording(t, recorded...), "--target", target, "--json", "--config", config)
	contains(t, ran.stdout, "auth_not_enforced", "404 for a refusal at 1 endpoint", "the first being GET /items/{id}")
}

func TestATargetThatHangsIsGivenUpOnAfterThreeTimeOuts(t *testing.T) {
	target := listenWith(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	recording := writeRecording(t, slices.Repeat([]recordedCall{{request: "GET /a"}}, 12)...)
	contains(t, shipgrade(t, "replay", recording, "--target", target, "--timeout", "20ms", "--concurrency", "1").want(exitNoVerdict).stdout, "first 3 calls")
}
