package stubs

import (
	"slices"
	"strings"
	"testing"

	"shipgrade/grader/compare/internal/comparetest"
	"shipgrade/grader/evidence"
	"shipgrade/grader/testkit"
)

// A mock finds the very call that was recorded and leaves its answer alone. Of any other call it
// finds a recorded one, or names the nearest.
func FuzzStubsAnswerWhatWasRecorded(f *testing.F) {
	f.Add(`POST /charges?at=2026-03-01T10:00:00Z {"key":"9d8c7b6a-5f4e-4d3c-8b2a-190807060504","orderId":5}`, `{"key":"9d8c7b6a-5f4e-4d3c-8b2a-190807060504","order_id":5}`,
		`POST /charges?at=2026-03-02T10:00:00Z {"key":"c0ffee11-2233-4455-8677-8899aabbccdd","orderId":6}`)
	f.Add("POST /token a=1&b=k3Jx9Qw7Zp2Lm8Vb | Content-Type: application/x-www-form-urlencoded", "ok", "GET /token/7")
	f.Fuzz(func(t *testing.T, request, answer, another string) {
		recorded, live := comparetest.Exchange(comparetest.RecordedStart(), request+" => 200 "+answer), comparetest.Exchange(comparetest.ReplayedStart(), another)
		if recorded.URL == nil || live.URL == nil || strings.Contains(request, " => ") {
			return
		}
		recorded.Outbound, live.Outbound = true, true
		stubs := New([]*evidence.Exchange{recorded}, slices.Values([]*evidence.Exchange{comparetest.Exchange(comparetest.RecordedStart(), `POST /orders {} => 201 {"id":5}`)}))
		if found, ok := stubs.Find(recorded); !ok || found.Number != 0 || found.Translate(answer) != answer {
			t.Fatalf("the recorded call: found %t, number %d, answer %q", ok, found.Number, found.Translate(answer))
		}
		if found, ok := stubs.Find(live); ok {
			stubs.Take(found)
			if found.Number != 0 || !found.Translates() && found.Translate(answer) != answer {
				t.Errorf("number %d, answer %q", found.Number, found.Translate(answer))
			}
		} else if stubs.Nearest(live) == nil {
			t.Error("no call is nearest")
		}
	})
}

func TestTheNearestCallHidesWhatAFindingWould(t *testing.T) {
	const hidden = " in the body is [masked], recorded [masked]"
	for body, want := range map[string]string{
		`{"password":"?"}`:                   "password" + hidden,
		`{"pin":"?"}`:                        "pin" + hidden,
		`{"recovery_code":"?"}`:              "recovery_code" + hidden,
		`{"credentials":{"code":"?"}}`:       "code" + hidden,
		`{"name":"DB_PASSWORD","value":"?"}`: "value" + hidden,
		`{"name":"PORT","value":"?"}`:        `value in the body is "2342", recorded "4815"`,
	} {
		recorded := comparetest.Exchange(comparetest.RecordedStart(), "POST /auth "+strings.Replace(body, "?", "4815", 1)+" => 200 {}")
		live := comparetest.Exchange(comparetest.ReplayedStart(), "POST /auth "+strings.Replace(body, "?", "2342", 1)+" => 200 {}")
		recorded.Outbound, live.Outbound = true, true
		testkit.Same(t, body, New([]*evidence.Exchange{recorded}, slices.Values([]*evidence.Exchange{})).Nearest(live).Differences, []string{want})
	}
}
