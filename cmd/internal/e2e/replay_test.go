package e2e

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

	"shipgrade/cmd/internal/clitest"
	"shipgrade/cmd/internal/replay/har"
	"shipgrade/grader"
	"shipgrade/grader/evidence"
	"shipgrade/grader/report"
)

func answering(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }
}

func TestReplaySendsToTheTargetAlone(t *testing.T) {
	other := newSpyServer(t, nil)
	target := newSpyServer(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", other.url+"/next")
		w.WriteHeader(http.StatusFound)
	})
	host := strings.TrimPrefix(other.url, "http://")
	recording := writeRecording(t,
		recordedCall{request: "GET " + other.url + "/a", status: http.StatusFound, sent: http.Header{"Host": {host}}},
		recordedCall{request: "GET " + other.url + "//" + host + "/b", status: http.StatusFound})
	clitest.Run(t, "replay", recording, "--target", target.url, "--concurrency", "1").Want(exitReady)
	clitest.Equal(t, "the target's calls", target.saw(), []string{"GET /a", "GET //" + host + "/b"})
	clitest.Equal(t, "calls elsewhere", len(other.saw()), 0)
	traces := target.header("Traceparent")
	clitest.Equal(t, "each call has a trace of its own", len(traces[0]) == 55 && traces[0] != traces[1], true)
}

func TestReplayTakesOneOriginOfACaptureAndSaysWhich(t *testing.T) {
	target, saved := newSpyServer(t, nil), filepath.Join(t.TempDir(), "saved")
	const app, fonts = "http://127.0.0.2:0", "http://127.0.0.3:0"
	recording := writeRecording(t, recordedCall{request: "GET " + fonts + "/font"}, recordedCall{request: "GET " + app + "/a"}, recordedCall{request: "GET " + app + "/b"})
	clitest.Contains(t, clitest.Run(t, "replay", recording, "--target", target.url+"/base", "--concurrency", "1", "--save", saved).Want(exitReady).Stderr, "2 calls to "+app, "--origin "+app)
	clitest.Equal(t, "the calls", target.saw(), []string{"GET /base/a", "GET /base/b"})
	clitest.Run(t, "grade", saved, "--recording", recording, "--origin", app).Want(exitReady)
	clitest.Run(t, "grade", saved, "--recording", recording).Want(exitNotReady)
	clitest.Run(t, "grade", saved, "--recording", recording, "--origin", "http://127.0.0.4:0").Refused("--origin")
	clitest.Run(t, "replay", recording, "--target", target.url, "--origin", "http://127.0.0.4:0").Refused("--origin", app, fonts)
}

func TestReplayNamesEveryMissingSecretBeforeItSendsAnything(t *testing.T) {
	target := newSpyServer(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer live-key-0123456789" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	recording := writeRecording(t,
		recordedCall{request: "POST /a", sent: bearer("{{secret:TOKEN}}"), body: `{"password":"{{secret:PASSWORD}}"}`},
		recordedCall{request: "GET /wrong", sent: bearer("{{secret:TOKEN_2}}"), status: http.StatusUnauthorized},
		recordedCall{request: "GET /none", status: http.StatusUnauthorized})
	args := []string{"replay", recording, "--target", target.url, "--json"}
	refusal := clitest.Run(t, args...)
	refusal.Refused("2 secrets", "SHIPGRADE_SECRET_TOKEN, first sent by call 1, POST /a, which got 200", "SHIPGRADE_SECRET_PASSWORD", "--header 'Authorization")
	clitest.Equal(t, "calls", len(target.saw()), 0)

	t.Setenv("SHIPGRADE_SECRET_PASSWORD", `a"b-secret-1`)
	saved := t.TempDir()
	ran := clitest.Run(t, append(args, "--header", "authorization: Bearer live-key-0123456789", "--save", saved)...).Want(exitReady)
	clitest.Equal(t, "the first call", target.saw()[0], `POST /a {"password":"a\"b-secret-1"}`)
	for _, secret := range []string{"live-key", "b-secret"} {
		clitest.Equal(t, "shows "+secret, strings.Contains(ran.Stdout+ran.Stderr+clitest.Read(t, filepath.Join(saved, "replay.har")), secret), false)
	}
}

func TestAWallOf401sIsOneCauseAndNoFinding(t *testing.T) {
	target := clitest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/open" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	calls := slices.Repeat([]recordedCall{{request: "GET /open"}}, 5)
	for _, path := range []string{"/a", "/b", "/c"} {
		calls = append(calls, recordedCall{request: "GET " + path, sent: bearer("expired")})
	}
	report := clitest.Run(t, "replay", writeRecording(t, calls...), "--target", target, "--json").Want(exitNoVerdict).Report()
	clitest.Contains(t, report.Readiness.Summary, "401 to 3 calls", "--header")
	clitest.Equal(t, "findings", len(report.Measurements.Findings(grader.Regression)), 0)
}

func TestReplayWaitsForTheTargetAndThenGivesUp(t *testing.T) {
	var asked atomic.Int64
	target := newSpyServer(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/never" || asked.Add(1) < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	recording := writeRecording(t, recordedCall{request: "GET /a"})
	clitest.Run(t, "replay", recording, "--target", target.url, "--ready-path", "/up").Want(exitReady)
	clitest.Equal(t, "the calls", target.saw(), []string{"GET /up", "GET /up", "GET /up", "GET /a"})
	clitest.Contains(t, clitest.Run(t, "replay", recording, "--target", target.url, "--ready-path", "/never", "--wait", "0").Want(exitNoVerdict).Stderr, "not ready", "503")
}

func TestACallThatOutlastsTheTimeOutFails(t *testing.T) {
	target := clitest.Serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	clitest.Contains(t, clitest.Run(t, "replay", writeRecording(t, recordedCall{request: "GET /a"}), "--target", target, "--timeout", "20ms").Want(exitNoVerdict).Stdout,
		"answered none", "--timeout")
}

func TestIndependentCallsRunSideBySideUpToTheLimit(t *testing.T) {
	const limit = 4
	var together sync.WaitGroup
	var arrived, inside, most atomic.Int64
	together.Add(limit)
	target := clitest.Serve(t, func(http.ResponseWriter, *http.Request) {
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
	clitest.Run(t, "replay", writeRecording(t, calls...), "--target", target, "--concurrency", fmt.Sprint(limit)).Want(exitReady)
	clitest.Equal(t, "calls at once beyond the limit", most.Load(), 0)
}

func TestAnUnchangedStatefulServicePassesWithOtherIDs(t *testing.T) {
	var mu sync.Mutex
	var ids []string
	target := clitest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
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
	rate := clitest.Run(t, "replay", writeRecording(t, calls...), "--target", target, "--json").Want(exitReady).Report().Measurements.Regression
	clitest.Equal(t, "passed", rate.Passed, int64(len(calls)))
}

func TestEveryPassIsComparedAndSavedAlike(t *testing.T) {
	var calls atomic.Int64
	target := clitest.Serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"ok":%t}`, calls.Add(1) != 77) })
	recording := writeRecording(t, recordedCall{request: "GET /a", answer: `{"ok":true}`}, recordedCall{request: "GET /b", answer: `{"ok": true}`})
	saved := t.TempDir()
	live := clitest.Run(t, "replay", recording, "--target", target, "--repeat", "50", "--save", saved, "--json").Want(exitReady).Report()
	clitest.Equal(t, "passed and total", []int64{live.Measurements.Regression.Passed, live.Measurements.Regression.Total}, []int64{99, 100})
	clitest.Equal(t, "transactions", live.Measurements.Performance.Transactions, 100)
	clitest.Equal(t, "the measurements", clitest.Run(t, "grade", saved, "--recording", recording, "--json").Report().Measurements, live.Measurements)
	clitest.Run(t, "replay", recording, "--target", target, "--save", saved).Refused("--save", "not empty")
	clitest.Run(t, "grade", saved, "--recording", writeRecording(t, recordedCall{request: "POST /a"})).Refused("another recording")
	clitest.Run(t, "grade", saved, recording, "--recording", recording).Refused("other traffic")
}

func TestASecondReferenceRunExcusesItsNoiseInEveryRun(t *testing.T) {
	target := clitest.Serve(t, answering(`{"load":3,"ok":true}`))
	recording := writeRecording(t, recordedCall{request: "GET /a", answer: `{"load":1,"ok":true}`})
	noise := writeRecording(t, recordedCall{request: "GET /a", answer: `{"load":2,"ok":true}`})
	clitest.Run(t, "replay", recording, "--target", target).Want(exitNotReady)
	clitest.Run(t, "replay", recording, "--target", target, "--noise", noise, "--runs", "2").Want(exitReady)
}

func TestALuckyRerunDoesNotUndoAFailedRun(t *testing.T) {
	var calls atomic.Int64
	target := clitest.Serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, calls.Add(1) > 1) })
	ran := clitest.Run(t, "replay", writeRecording(t, recordedCall{request: "GET /a", answer: "true"}), "--target", target, "--runs", "3", "--json").Want(exitNotReady)
	confidence := ran.Report().Readiness.Confidence
	clitest.Equal(t, "runs", confidence.Runs, 3)
	clitest.Equal(t, "Regression disagreed", slices.Contains(confidence.Disagreed, grader.Regression), true)
	clitest.Equal(t, "confidence", confidence.Value, confidence.RerunAgreement)
	clitest.Equal(t, "the verdict that is printed", ran.Report().Readiness.Verdict, grader.NotReady)
	clitest.Contains(t, strings.Join(ran.Report().Notices, "\n"), "run 1 of 3")
}

func TestDeferKeepsAFailedRunThatTheGateWouldNotSee(t *testing.T) {
	newBackend(t, nil)
	var calls atomic.Int64
	target := clitest.Serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, calls.Add(1) > 2) })
	replay := []string{"replay", writeRecording(t, recordedCall{request: "GET /a", answer: "true"}), "--target", target, "--service", "orders", "--build", "v1", "--defer"}
	clitest.Run(t, replay...).Want(0)
	gate(t).Want(exitNotReady)
	clitest.Run(t, append(replay, "--runs", "2")...).Want(exitNotReady)
}

func TestALinkToTheTargetIsNoDifference(t *testing.T) {
	target := clitest.Serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, `{"self":"http://%s/a"}`, r.Host) })
	clitest.Run(t, "replay", writeRecording(t, recordedCall{request: "GET /a", answer: `{"self":"` + recordedOrigin + `/a"}`}), "--target", target).Want(exitReady)
}

func TestTheAuthProbeIsBoundedSafeAndCountsOnlyInSecurity(t *testing.T) {
	calls := []recordedCall{{request: "POST /write", sent: bearer("k")}, {request: "GET /open"}}
	for i := range 30 {
		read := recordedCall{request: "GET /kind-" + strings.Repeat("a", i/10+1) + string(rune('a'+i%10)), sent: bearer("k")}
		calls = append(calls, read, read)
	}
	recording := writeRecording(t, calls...)
	replayWith := func(config string) (report.Report, *spyServer) {
		target := newSpyServer(t, nil)
		return clitest.Run(t, "replay", recording, "--target", target.url, "--json", "--config", clitest.Write(t, t.TempDir(), "c.yaml", config)).Report(), target
	}
	_, target := replayWith("{}")
	clitest.Equal(t, "calls with no probe configured", len(target.saw()), len(calls))

	report, target := replayWith("replay: {auth_probe: {header: authorization}}")
	probes := target.saw()[len(calls):]
	clitest.Equal(t, "credentials sent by probes", target.header("Authorization")[len(calls):], make([]string, 25))
	clitest.Equal(t, "a write was probed", slices.Contains(probes, "POST /write"), false)
	clitest.Equal(t, "Security", letters(report)[grader.Security], grader.F)
	clitest.Equal(t, "counted calls", []int64{report.Measurements.Regression.Total, report.Measurements.Performance.Transactions}, []int64{62, 62})
	clitest.Contains(t, strings.Join(report.Notices, "\n"), "first 25 of 30 endpoints")
	unverified := slices.DeleteFunc(report.Measurements.Security.Findings, func(f grader.Finding) bool { return f.Check != "auth_unverified" })
	clitest.Equal(t, "findings for the endpoints not tried", len(unverified), 5)

	report, _ = replayWith("replay: {auth_probe: {cookie: sid}}")
	clitest.Equal(t, "Security with no probe sent", letters(report)[grader.Security], grader.C)
	clitest.Contains(t, report.Measurements.Security.Findings[0].Detail, "sent nothing")
}

func TestAFaultThatWasNotTriedIsNotGradedIfResilienceBlocks(t *testing.T) {
	recording, target := writeRecording(t, recordedCall{request: "GET /a"}), newSpyServer(t, nil)
	for role, code := range map[string]int{"advises": 0, "blocks": 3} {
		config := clitest.Write(t, t.TempDir(), "c.yaml", "readiness: {families: {resilience: {role: "+role+"}}}\nreplay: {chaos: [{fault: reset}]}")
		ran := clitest.Run(t, "replay", recording, "--target", target.url, "--json", "--config", config)
		clitest.Equal(t, "exit code where Resilience "+role, ran.Exit, code)
		clitest.Contains(t, ran.Stdout, "no fault was injected")
	}
}

func TestARecordedSignUpHoldsNoPasswordAndReplaysWithOneSecret(t *testing.T) {
	target := clitest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("password1") != "a&b c" || r.FormValue("password2") != "a&b c" {
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	path := filepath.Join(t.TempDir(), "signup.har")
	file, err := har.Create(path, har.Options{})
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
	clitest.Equal(t, "the password is in the file", strings.Contains(string(recorded), "tulip"), false)
	t.Setenv("SHIPGRADE_SECRET_PASSWORD1", "a&b c")
	clitest.Equal(t, "exit code", clitest.Run(t, "replay", path, "--target", target).Exit, 0)
}

func TestReplayRefusesBadFlagsBeforeItSendsAnything(t *testing.T) {
	target, recording := newSpyServer(t, nil), writeRecording(t, recordedCall{request: "GET /a"})
	for _, flags := range [][]string{
		{"--concurrency", "0"}, {"--rate=-1"}, {"--rate", "NaN"}, {"--repeat", "0"}, {"--runs", "0"}, {"--timeout", "0s"}, {"--header", "Authorization: "},
		{"--header", "no colon"}, {"--ready-path", "healthz"}, {"--origin", "shop"}, {"--dependency", "payments"}, {"--dependency", "payments=1"},
	} {
		flag, _, _ := strings.Cut(flags[0], "=")
		clitest.Run(t, append([]string{"replay", recording, "--target", target.url}, flags...)...).Refused(flag)
	}
	clitest.Run(t, "replay", recording, "--target", "localhost:8080").Refused("--target")
	clitest.Run(t, "replay", recording, "--target", target.url, "--noise", clitest.Write(t, t.TempDir(), "cut.har", `{"log":{"entries":[`)).Refused("cut.har")
	clitest.Run(t, "replay", readyFile, "--target", target.url).Refused("no inbound HTTP call")
	clitest.Equal(t, "calls", len(target.saw()), 0)
}

func TestALiveShadowRunComparesTheCandidateWithTheBaseline(t *testing.T) {
	recording := writeRecording(t, recordedCall{request: "GET /a", answer: "recorded"}, recordedCall{request: "GET /b", answer: "recorded"})
	shadow := func(baseline, candidate string) clitest.Result {
		return clitest.Run(t, "rollout", recording, "--baseline", baseline, "--candidate", candidate)
	}
	baseline := clitest.Serve(t, answering("today"))
	shadow(baseline, clitest.Serve(t, answering("today"))).Want(exitReady)
	// Only one call differs: the two run side by side, so either could be the first frame.
	candidate := clitest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		answering(map[string]string{"/a": "recorded", "/b": "today"}[r.URL.Path])(w, r)
	})
	clitest.Contains(t, shadow(baseline, candidate).Want(exitNotReady).Stdout, "NO-GO", "1 of 2 frames", "GET /a")
	shadow(baseline, baseline+"/").Refused("itself")
	shadow(baseline, recording).Refused("--candidate")
	shadow(clitest.Serve(t, http.NotFound), clitest.Serve(t, http.NotFound)).Refused("does not exercise")
}

func TestTheAuthProbeAvoidsWhatWasDeletedAndSaysWhatItCannotTell(t *testing.T) {
	var recorded []recordedCall
	for _, request := range []string{"GET /find?item=1", "GET /find?item=2", "GET /items/2", "DELETE /items/2"} {
		recorded = append(recorded, recordedCall{request: request, sent: bearer("k")})
	}
	var deleted atomic.Bool
	target := clitest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if deleted.Load() && strings.HasSuffix(r.RequestURI, "2") {
			w.WriteHeader(http.StatusNotFound)
		}
		deleted.CompareAndSwap(false, r.Method == http.MethodDelete)
	})
	config := clitest.Write(t, t.TempDir(), "c.yaml", "replay: {auth_probe: {header: Authorization}}")
	ran := clitest.Run(t, "replay", writeRecording(t, recorded...), "--target", target, "--json", "--config", config)
	clitest.Contains(t, ran.Stdout, "auth_not_enforced", "404 for a refusal at 1 endpoint", "the first being GET /items/{id}")
}

func TestATargetThatHangsIsGivenUpOnAfterThreeTimeOuts(t *testing.T) {
	target := clitest.Serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	recording := writeRecording(t, slices.Repeat([]recordedCall{{request: "GET /a"}}, 12)...)
	clitest.Contains(t, clitest.Run(t, "replay", recording, "--target", target, "--timeout", "20ms", "--concurrency", "1").Want(exitNoVerdict).Stdout, "first 3 calls")
}
