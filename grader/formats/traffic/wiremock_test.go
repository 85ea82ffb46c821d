package traffic_test

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader/formats/internal/formattest"
)

func journalOf(rest string) string {
	return `{"requests": [{"id": "e1", "request": {"method": "GET", "url": "/stock/7", "loggedDate": 1700000000123,
		"headers": {"x-tag": ["a", "b"], "accept": "*/*"}, "bodyAsBase64": "aGk="}, ` + rest + `}], "meta": {"total": 1}}`
}

func TestAJournalEntryGivesItsOutcomeAndFault(t *testing.T) {
	const matched = `"wasMatched": true, "responseDefinition": `
	for entry, want := range map[string]string{
		matched + `{"status": 404}`:                            "404 matched <nil>",
		matched + `{"status": 499}`:                            "499 matched <nil>",
		matched + `{"status": 500}`:                            "500 matched &{status 500 0s}",
		matched + `{"status": 200, "fault": "EMPTY_RESPONSE"}`: "0 matched &{empty response 0s}",
		matched + `{"status": 200, "proxyBaseUrl": "http://real.test"}, "response": {"status": 502}`:        "502 passthrough <nil>",
		matched + `{"status": 200, "fixedDelayMilliseconds": 15}`:                                           "200 matched <nil>",
		matched + `{"status": 200, "fixedDelayMilliseconds": 900}, "stubMapping": {"name": "Chaos: slow"}`:  "200 matched &{delay 900ms}",
		matched + `{"status": 200}, "stubMapping": {"name": "no chaos", "metadata": {"chaos": false}}`:      "200 matched <nil>",
		matched + `{"status": 429}, "stubMapping": {"metadata": {"chaos": {"kind": "limit"}}}`:              "429 matched &{status 429 0s}",
		matched + `{"status": 200}, "stubMapping": {"metadata": {"chaos": true}}`:                           "200 matched &{changed response 0s}",
		matched + `{"status": 503}, "timing": {"addedDelay": 20}`:                                           "503 matched &{status 503 0s}",
		matched + `{"status": 503, "delayDistribution": {"type": "uniform"}}, "timing": {"addedDelay": 20}`: "503 matched &{status 503 20ms}",
		`"wasMatched": false, "responseDefinition": {"status": 500}`:                                        "500 no_match <nil>",
		`"responseDefinition": {"status": 404, "fromConfiguredStub": false}`:                                "404 no_match <nil>",
	} {
		calls := formattest.MustRead(t, journalOf(entry)).Exchanges
		if got := fmt.Sprint(calls[0].Status, " ", calls[0].Mock, " ", calls[0].Fault); got != want {
			t.Errorf("%s: got %s, want %s", entry, got, want)
		}
	}
}

func TestAJournalEntryIsAnOutboundCallWithItsRequest(t *testing.T) {
	c := formattest.MustRead(t, journalOf(`"wasMatched": true`)).Exchanges[0]
	got := fmt.Sprint(c.Outbound, c.Start.UnixMilli(), c.Request.Header, string(c.Request.Body))
	if want := "true 1700000000123 map[Accept:[*/*] X-Tag:[a b]]hi"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAMockedDependencyIsNamedByItsHostOrElseItsPath(t *testing.T) {
	for address, want := range map[string]string{
		"http://billing:8080/v1/charges":         "billing",
		"https://api.bank.test/charges":          "api.bank.test",
		"http://localhost:8080/api/v2/Stock/7":   "stock",
		"http://[::1]:8080/stock":                "stock",
		"http://wiremock:8080/17/stock":          "stock",
		"http://host.docker.internal:1234/stock": "stock",
		"/17":                                    "mock",
	} {
		journal := strings.Replace(journalOf(`"wasMatched": true`), "/stock/7", address, 1)
		if got := formattest.MustRead(t, journal).Exchanges[0].Dependency; got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestAJournalThatIsNotWholeSaysSo(t *testing.T) {
	whole := journalOf(`"wasMatched": true`)
	for content, want := range map[string]string{
		strings.Replace(whole, `"total": 1`, `"total": 2`, 1): "only 1 of the 2 calls",
		whole[:len(whole)-30]:                                             "cut short",
		`{"requests": [], "requestJournalDisabled": true}`:                "kept no journal",
		`{"requests": [{"method": "GET", "url": "/", "loggedDate": 17}]}`: "GET /__admin/requests",
		`{"requests": [{"name": "another tool's"}]}`:                      "no known kind",
	} {
		formattest.Refused(t, content, want)
	}
	notices := formattest.MustRead(t, `{"requests": [], "requestJournalDisabled": false}`).Notices
	if len(notices) != 1 || !strings.Contains(notices[0], "is empty") {
		t.Errorf("an empty journal gave %q", notices)
	}
}

func FuzzAJournalGivesWholeCalls(f *testing.F) {
	f.Add(journalOf(`"wasMatched": true, "responseDefinition": {"status": 503, "fixedDelayMilliseconds": 5}`))
	f.Fuzz(func(t *testing.T, content string) {
		got, _ := formattest.Read(content)
		for _, c := range got.Exchanges {
			if c.URL == nil || c.Millis < 0 || c.Fault != nil && c.Fault.Delay < 0 {
				t.Fatalf("unfit call %+v", c)
			}
		}
	})
}
