package compare

import (
	"testing"
	"time"

	"shipgrade/grader/compare/internal/comparetest"
	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/config"
	"shipgrade/grader/testkit"
)

func TestAMeasuredDurationPassesAndAChosenOneDoesNot(t *testing.T) {
	for _, c := range []struct {
		key, recorded, replayed string
		passes                  bool
	}{
		{"processingTimeMs", "0", "3", true},
		{"took", "12", "250", true},
		{"duration", `"PT0.017685223S"`, `"PT0.0336S"`, true},
		{"elapsed", `"980µs"`, `"1.2ms"`, true},
		{"note", `"rendered in 3ms"`, `"rendered in 7.5ms"`, true},
		{"uptime", "5", "86400", true},
		{"expires_in", "3600", "3599", true},
		{"ttl", "90000", "3600", true}, // both count down to one moment
		{"expires_in", "3600", "1800", false},
		{"ttl", "1", "0", false},
		{"timeoutMs", "3", "7", false},
		{"durationMs", "300", "400", false},
		{"durationMs", "215123", "215", false},
		{"duration", "30", "45", false},
		{"duration", `"PT0.01S"`, `"0.01s"`, false},
		{"note", `"retry in 30s"`, `"retry in 45s"`, false},
		{"items", "3", "7", false},
		{"time", "0.0031", "0.0072", true},
		{"time", "0.0031", "0.72", false},
		{"totalTime", "3", "7", false},
		{"ms", "3", "7", true},
		{"elapsed", `"00:00:00.0031"`, `"00:00:00.0072"`, true},
		{"duration", `"P0DT0H0M0.017S"`, `"P0DT0H0M0.009S"`, true},
		{"lap_time_ms", "1215", "1251", false},
		{"runtime", "142", "124", false},
		{"time_spent", "30", "45", false},
		{"duration_minutes", "1", "2", false},
		{"expires_in_days", "7", "8", false},
		{"duration_price", "120", "999", false},
		{"uptime_percent", "99.9", "12.5", false},
	} {
		s := with("", `GET /x => 200 {"`+c.key+`":$1}`, c.recorded, c.replayed, "")
		testkit.Same(t, c.key+" "+c.replayed, differences(s.results(t)) == "", c.passes)
	}
}

func TestOnlyWorkThatAWriteSetOffMayOutlastItsCall(t *testing.T) {
	const job = `GET /job => 200 {"elapsed_ms":$1}`
	check(t, []scenario{
		with("after a write", "POST /jobs => 202\n"+job, "1215", "1851", ""),
		with("after a read", "GET /jobs => 200\n"+job, "1215", "1851", "1 value_changed $.elapsed_ms"),
	})
}

func TestATimeWrittenForPeopleFollowsTheClock(t *testing.T) {
	for _, c := range []struct {
		recorded, replayed string
		passes             bool
	}{
		{"March 1, 2026, 10 a.m.", "March 2, 2026, 9:59 a.m.", true},
		{"March 1, 2026, 10 a.m.", "March 2, 2026, noon", false},
		{"Sunday, 1 March 2026 at 11:00", "Monday, 2 March 2026 at 11:00", true},
		{"01/03/2026 10:00:00", "02/03/2026 10:00:01", true},
		{"3/1/2026, 10:00:00 AM", "3/2/2026, 10:00:01 AM", true},
		{"3/1/2026, 10:00:00 AM", "3/2/2026, 10:00:01 PM", false},
		{"01/03/2026 10:00", "2026-03-02 10:00", false},
		{"2026-03-01", "2026-03-02", true},
		{"3/1/26 10:00", "3/2/26 10:00", true},
		{"2026年3月1日 10:00", "2026年3月2日 10:00", true},
		{"Sun Mar  1 10:00:00 2026", "Mon Mar  2 10:00:01 2026", true},
		{"Sun Mar  1 10:00:00 2026", "Mon Mar  2 12:00:01 2026", false},
		{"dump-20260301T100000Z.zip", "dump-20260302T100001Z.zip", true},
		{"dump_2026-03-01_10-00-00", "dump_2026-03-02_10-00-01", true},
		{"20260301100000", "20260302120000", false},
		{"due Mar 31, 2026", "due Apr 1, 2026", true},
		{"due Mar 31, 2026", "due Apr 2, 2026", false},
		{"2026-03-01", "2026-03-03", false},
		{"Dec 5, 2025", "Dec 6, 2025", false},
		{"10:00:00", "10:00:01", true},
		{"opens 08:15", "opens 09:15", false},
		{"just now", "2 minutes ago", true},
		{"3 days ago", "4 days ago", true},
		{"3 days ago", "9 days ago", false},
		{"just now", "2 hours ago", false},
	} {
		s := got("", "<td>"+c.recorded+"</td>", "<td>"+c.replayed+"</td>", "")
		testkit.Same(t, c.recorded+" against "+c.replayed, differences(s.results(t)) == "", c.passes)
	}
}

func TestAFixtureIsMadeShortlyBeforeEachRun(t *testing.T) {
	const user = `GET /me => 200 {"until":"$2","made":"$1"}`
	const recorded = "2026-03-01T09:51:00Z|2026-04-01T09:51:00Z"
	check(t, []scenario{
		with("with its expiry", user, recorded, "2026-03-02T09:59:56Z|2026-04-02T09:59:56Z", ""),
		with("another lifetime", user, recorded, "2026-03-02T09:59:56Z|2026-04-02T09:54:56Z", "0 value_changed $.until"),
		with("half an hour off", `GET /me => 200 "$1"`, "2026-03-01T09:59:58Z", "2026-03-02T09:29:58Z", "0 value_changed $"),
		with("the clock in its place", `GET /me => 200 "$1"`, "2026-03-01T09:51:00.2Z", "2026-03-02T10:00:00.002Z", "0 value_changed $"),
	})
}

func TestAStoredTimeLiesAtTheCallThatMadeIt(t *testing.T) {
	differ := func(shown string) string {
		script := func(at string) []string {
			return lines(each("PUT /x/# => 204", 1, 2, 3, 4, 5, 6, 7, 8, 9) + `GET /log => 200 "` + at + `"`)
		}
		recorded := callsOf(comparetest.RecordedStart(), script("2026-03-01T10:01:00.004Z"))
		for i, e := range recorded {
			e.Start = comparetest.RecordedStart().Add(time.Duration(i) * time.Minute)
		}
		return differences(compared(t, config.Collection{}, recorded, nil, callsOf(comparetest.ReplayedStart(), script(shown))))
	}
	testkit.Same(t, "the same call", differ("2026-03-02T10:00:01.006Z"), "")
	testkit.Same(t, "a later call", differ("2026-03-02T10:00:07.006Z"), "9 value_changed $")
}

func FuzzWrittenTimesAndLengthsNeverPanic(f *testing.F) {
	f.Add("Mon, 2 Mar 2026 at 9:59:01.5 p.m. 31/12/2026 a few seconds ago PT1.5S 3 ms")
	f.Add("ſep 1, 2026 99999999999999999999s noon")
	f.Fuzz(func(_ *testing.T, text string) {
		for _, span := range append(payload.WrittenTimes(text), payload.WrittenDurations(text)...) {
			payload.ParseWrittenTime(span.In(text), 0)
			payload.ParseLength(span.In(text), payload.Location{Key: text}, time.Second)
		}
	})
}
