package traffic_test

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader/formats/internal/formattest"
	"shipgrade/grader/formats/traffic"
	"shipgrade/grader/testkit"
)

func TestHowAHARCallEnded(t *testing.T) {
	const leftOut, silent, served, reused = "left out", "0", "200", "200 reused untimed"
	for members, want := range map[string]string{
		`"response": {"status": -1, "_failureText": "net::ERR_ABORTED"}, "time": 4999`:           leftOut,
		`"response": {"status": -1, "_failureText": "net::ERR_ABORTED"}, "time": 5000`:           silent,
		`"response": {"status": -1, "_failureText": "NS_BINDING_ABORTED"}`:                       leftOut,
		`"response": {"status": -1, "_failureText": "Load request cancelled"}`:                   leftOut,
		`"response": {"status": 0, "_error": "Client disconnected."}`:                            leftOut,
		`"response": {"status": 0, "_error": "net::ERR_BLOCKED_BY_CLIENT", "_transferSize": 0}`:  leftOut,
		`"response": {"status": -1, "_failureText": "net::ERR_FAILED"}, "_wasAborted": true`:     leftOut,
		`"response": {"status": -1, "_failureText": "net::ERR_FAILED"}`:                          silent,
		`"response": {"status": 0, "_error": "net::ERR_CONNECTION_ABORTED", "_transferSize": 0}`: silent,
		`"response": {"status": 0, "_error": "net::ERR_ABORTED"}, "_direction": "outbound"`:      silent,
		`"response": {"status": -1}`:                                                                    silent,
		`"response": {"status": 500, "_failureText": "net::ERR_ABORTED"}`:                               "500",
		`"response": {"status": 200, "_error": "net::ERR_ABORTED", "_transferSize": 0}`:                 served,
		`"response": {"status": 200, "_failureText": "net::ERR_CONTENT_LENGTH_MISMATCH"}`:               silent,
		`"response": {"status": 200, "_error": {"message": "peer closed connection"}}`:                  silent,
		`"response": {"status": 200}, "_error": "net::ERR_CONNECTION_RESET"`:                            silent,
		`"response": {"status": 200, "_errorMessage": "timed out"}`:                                     silent,
		`"response": {"status": 200, "_charlesStatus": "EXCEPTION"}`:                                    silent,
		`"response": {"status": 200, "_charlesStatus": "COMPLETE"}`:                                     served,
		`"response": {"status": 404, "_error": "net::ERR_HTTP_RESPONSE_CODE_FAILURE"}`:                  "404",
		`"response": {"status": 200, "_error": null, "_fetchedViaServiceWorker": false}`:                served,
		`"response": {"status": 500}, "_wasFulfilled": true`:                                            leftOut,
		`"response": {"status": 500, "headers": [{"name": "date"}]}, "_wasFulfilled": true`:             "500 untimed",
		`"response": {"status": 200, "_transferSize": 0, "bodySize": -90}`:                              reused,
		`"response": {"status": 200, "_transferSize": 0, "bodySize": 90}`:                               served,
		`"response": {"status": 200}, "_fromCache": "disk"`:                                             reused,
		`"response": {"status": 304}, "_fromCache": "disk"`:                                             "304",
		`"response": {"status": 200}, "_fetchType": "Memory Cache"`:                                     reused,
		`"response": {"status": 200}, "_fetchType": "Network Load"`:                                     served,
		`"response": {"status": 200, "httpVersion": "", "bodySize": -1}, "time": 0, "timings": {}`:      reused,
		`"response": {"status": 200, "_fetchedViaServiceWorker": true}`:                                 reused,
		`"response": {"status": 503, "_fetchedViaServiceWorker": true}`:                                 "503 untimed",
		`"response": {"status": 200}, "time": -1`:                                                       "200 untimed",
		`"response": {"status": 200}, "time": 4.5, "timings": {"send": -1, "wait": -1, "receive": 4.5}`: "200 untimed",
		`"response": {"status": 200}, "time": 900, "timings": {"send": -1, "wait": -1, "receive": 4.5}`: served,
		`"response": {"status": 200}, "timings": []`:                                                    served,
	} {
		if !strings.Contains(members, `"time"`) {
			members += `, "time": 20`
		}
		got := leftOut
		for _, e := range formattest.MustRead(t, harOf(`{`+harGet+`, `+members+`}`)).Exchanges {
			got = fmt.Sprint(e.Status) + map[bool]string{true: " reused"}[e.Reused] + map[bool]string{true: " untimed"}[e.Untimed]
		}
		if got != want {
			t.Errorf("%s gave %s, want %s", members, got, want)
		}
	}
}

func TestAWebSocketCountsOnlyIfItsHandshakeFailed(t *testing.T) {
	for response, calls := range map[string]int{`{"status": 101}`: 1, `{"status": 502}`: 2, `{"status": 0, "_error": "net::ERR_CONNECTION_REFUSED"}`: 2} {
		got := formattest.MustRead(t, harOf(`{`+harGet+`}`, `{"request": {"method": "GET", "url": "wss://shop.test/live"}, "response": `+response+`}`))
		testkit.Same(t, "the capture", len(got.Exchanges), calls)
	}
}

func TestTheListOfCookiesStandsInForAMissingHeader(t *testing.T) {
	for headers, want := range map[string]string{``: "a=1; b=2", `{"name": "cookie", "value": "c=3"}`: "c=3"} {
		got := formattest.MustRead(t, harOf(`{"request": {"method": "GET", "url": "http://shop.test/", "headers": [`+headers+`],
			"cookies": [{"name": "a", "value": "1"}, {"name": "b", "value": "2"}]}}`))
		testkit.Same(t, "cookies", got.Exchanges[0].Request.Header["Cookie"], []string{want})
	}
}

func FuzzHARZip(f *testing.F) {
	f.Add(traffic.ZipMagic + strings.Repeat("\x00", 26) + "har.har")
	f.Add(traffic.ZipMagic + "PK\x05\x06" + strings.Repeat("\x00", 18))
	f.Fuzz(fuzzCapture)
}
