package traffic_test

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"
	"time"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/formattest"
	"shipgrade/grader/testkit"
)

func rrRecord(direction, protocol, more string) string {
	return `{"msgType": "rrpair", "ts": "2026-03-01T10:00:00.5Z", "duration": 7, "direction": "` + direction + `", "l7protocol": "` + protocol + `", ` + more + "}\n"
}

func rrBlocks(heading string, blocks ...string) string {
	return "### " + heading + " ###\n```\n" + strings.Join(blocks, "\n```\n\n```\n") + "\n```\n\n"
}

const (
	rrBare = `"uuid": "AAECAwQFBgcICQoLDA0ODw==", "http": {"req": {"method": "POST", "url": "/in", "uri": "/in?a=1", "host": "shop.test"}, "res": {"statusCode": 200}}`
	rrBody = "# Notes\n```\ncode\n```\ntext\n### METADATA ###\nend"
)

var (
	rrRequest  = rrBlocks("REQUEST", "POST http://shop.test/in?a=2 HTTP/1.1\nContent-Type: application/x-www-form-urlencoded", "{\n  \"user\": \"a b\"\n}")
	rrResponse = rrBlocks("RESPONSE", "HTTP/1.1 201 Created\nDate: Sun\\, 01 Mar\nVary: A, B", rrBody)
	rrMetadata = rrBlocks("METADATA", "direction: IN\nduration: 1.5s\ntags: match=MISS, refUuid=0f0e0d0c-0b0a-0908-0706-050403020100")
	rrInternal = rrBlocks("INTERNAL - DO NOT MODIFY", "json: "+rrRecord("OUT", "http", rrBare))
	rrMarkdown = rrRequest + rrResponse + rrMetadata + rrInternal
)

func TestWhatAnRRPairShowsOverridesItsJSON(t *testing.T) {
	for _, content := range []string{
		rrMarkdown, strings.ReplaceAll(rrMarkdown, "\n", "\r\n"), rrMarkdown + "left over\n```\n",
		strings.Replace(rrResponse, "RESPONSE", "RESPONSE (MOCK)", 1) + rrBlocks("SIGNATURE", "a is b") + rrRequest + rrMetadata + rrInternal,
	} {
		e := formattest.MustRead(t, content).Exchanges[0]
		testkit.Same(t, "the capture", e.URL.String(), "http://shop.test/in?a=2")
		e.URL = nil
		testkit.Same(t, "the capture", e, &evidence.Exchange{
			ID: "000102030405060708090a0b0c0d0e0f", RecordedID: "0f0e0d0c0b0a09080706050403020100",
			Start: time.Date(2026, 3, 1, 10, 0, 0, 5e8, time.UTC), Millis: 1500, Method: "POST", Status: 201,
			Request:  evidence.Message{Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, Body: []byte("user=a+b"), BodyKnown: true},
			Response: evidence.Message{Header: http.Header{"Date": {"Sun, 01 Mar"}, "Vary": {"A", "B"}}, Body: []byte(rrBody), BodyKnown: true},
		})
	}
}

func TestAnRRPairWithNoHeadersHasNoKnownBody(t *testing.T) {
	gzipped := base64.StdEncoding.EncodeToString([]byte(formattest.Gzip(t, "hi")))
	got := formattest.MustRead(t, rrRecord("IN", "http", rrBare)+rrRecord("OUT", "https", `"tags": {"refUuid": "undefined"}, "http": {
		"req": {"method": "GET", "url": "/a", "host": "bank.test", "queryParams": {"q": ["1"]}, "headers": {}},
		"res": {"statusCode": 200, "headers": {"content-encoding": ["gzip"]}, "bodyBase64": "`+gzipped+`"}}`)).Exchanges
	testkit.Same(t, "the capture", []bool{got[0].Response.BodyKnown, got[1].Request.BodyKnown, got[1].Outbound}, []bool{false, true, true})
	testkit.Same(t, "the capture", []string{got[1].URL.String(), string(got[1].Response.Body), got[1].RecordedID}, []string{"https://bank.test/a?q=1", "hi", ""})
}

func TestOnlyQueryAndExecutePairsAreStatements(t *testing.T) {
	pair := func(status, match, request string) string {
		return rrRecord("OUT", "postgres", `"status": "`+status+`", "tags": {"match": "`+match+`"}, "postgres": {"request": {`+request+`}}`)
	}
	const execute = `"execute": {"bindRequest": {"parameters": [{"asString": "x"}], "parseRequest": {"query": "SELECT $1"}}}`
	got := formattest.MustRead(t, pair("OK", "", `"startup": {}`)+pair("OK", "", `"parse": {"query": "SELECT $1"}`)+pair("OK", "HIT", execute)+
		pair("OK", "NO_MATCH", execute)+pair("23505", "", `"query": {"query": "COMMIT"}`)+pair("OK", "PASSTHROUGH", execute))
	testkit.Same(t, "the capture", got.Statements, []evidence.Statement{
		{SQL: "SELECT $1", Mock: evidence.MockMatched}, {SQL: "SELECT $1", Mock: evidence.MockMissed},
		{SQL: "COMMIT", Error: "23505"}, {SQL: "SELECT $1", Mock: evidence.MockPassthrough},
	})
}

func TestAnotherProtocolIsSaidToBeUnsupportedOnce(t *testing.T) {
	got := formattest.MustRead(t, strings.Repeat(rrRecord("OUT", "mysql", `"mysql": {}`), 3))
	if len(got.Notices) != 1 || !strings.Contains(got.Notices[0], "mysql is unsupported") {
		t.Errorf("got the notices %q", got.Notices)
	}
}

func TestABrokenRRPairNamesThePosition(t *testing.T) {
	whole := rrRecord("IN", "http", rrBare)
	for content, want := range map[string]string{
		whole + `{"msgType": "other"}`:                                   "msgType is not rrpair",
		whole + whole[:40]:                                               "cut short",
		rrRecord("UP", "http", rrBare):                                   "direction must be",
		rrRecord("OUT", "http", `"tags": {"match": "MAYBE"}`):            "the tag match must be",
		rrRecord("IN", "http", `"http": {}`):                             "has no URL",
		strings.Replace(rrMarkdown, "1.5s", "long", 1):                   "line 30: the duration",
		strings.Replace(rrMarkdown, "HTTP/1.1 201 Created", "HTTP/2", 1): "line 13: the response's first line",
		strings.Replace(rrMarkdown, "### RESPONSE", "### RESPNSE", 1):    "line 13: the heading must be",
		strings.Replace(rrMarkdown, "### INTERNAL", "## INTERNAL", 1):    "line 37: the heading must be",
		`{"msgType": "snapshot"}`:                                        "no known kind",
		"### REQUEST ###\nAsk for what you need.":                        "no known kind",
	} {
		formattest.Refused(t, content, want)
	}
	for end := len("### REQUEST ###"); end < len(strings.TrimSpace(rrMarkdown)); end++ {
		formattest.Refused(t, rrMarkdown[:end], "cut short")
	}
}

func FuzzRRPair(f *testing.F) {
	f.Add(rrMarkdown)
	f.Add(rrRecord("IN", "http", rrBare) + rrRecord("OUT", "postgres", `"postgres": {"request": {"query": {"query": "SELECT 1"}}}`))
	f.Fuzz(fuzzCapture)
}
