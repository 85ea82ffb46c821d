package logs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/formattest"
	"shipgrade/grader/formats/logs"
	"shipgrade/grader/testkit"
)

const combinedLine = `192.0.2.1 - - [01/Mar/2026:23:30:00 -0100] "GET /carts/7?key=k HTTP/1.1" 200 12 "-" "agent [1]"`

func describeAccess(a evidence.Access) string {
	return fmt.Sprintf("%s %s %s %d", a.Time.UTC().Format(time.DateOnly), a.Method, a.Path, a.Status)
}

var accessLayouts = []string{
	combinedLine,
	`192.0.2.1 - ann [02/Mar/2026:00:30:00 +0000] "GET /carts/7 HTTP/1.0" 200 -`,
	`shop.test:443 [2001:db8::1] - "" [02/Mar/2026:00:30:00 +0000] "GET /carts/7 HTTP/2.0" 200 1 "-" "-" 0.1`,
	`[2026-03-02T00:30:00.310Z] "GET /carts/7 HTTP/2" 200 - via_upstream - "-" 0 5 1 1 "-" "agent" "id" "shop" "10.0.0.1:80"`,
	`2026-03-02T00:30:00.1Z stdout F [2026-03-02T00:30:00.310Z] "GET /carts/7 HTTP/2" 200 - 0 5`,
	`h2 2026-03-02T00:30:00.309234Z app/lb/1 192.0.2.1:5 10.0.0.1:80 0.001 0.000 0.000 200 502 1 2 "GET https://shop.test:443/carts/7?a=/b HTTP/2.0" "agent [x]"`,
	`2026-03-02T00:30:00.309234Z lb 192.0.2.1:5 - -1 -1 -1 200 - 1 2 "GET http://shop.test:80/carts/7 HTTP/1.1" "-" - -`,
	`{"ts":1772411400.5,"request":{"method":"GET","uri":"/carts/7?a","headers":{"Status":["1"]}},"status":200}`,
	`{"DownstreamStatus":200,"OriginStatus":502,"RequestMethod":"GET","RequestPath":"/carts/7","StartUTC":"2026-03-02T00:30:00.1Z"}`,
	`{"time_local":"02/Mar/2026:00:30:00 +0000","request":"GET /carts/7 HTTP/1.1","uri":"/index.php","status":"200"}`,
	`{"msec":"1772411400.123","uri":"/index.php","request_uri":"/carts/7","request_method":"GET","status":"200"}`,
	`web-1  | {"start_time":"2026-03-02T00:30:00.310Z","method":"GET","path":"/carts/7","response_code":200}`,
	`{"log":"- - - [02/Mar/2026:00:30:00 +0000] \"GET /carts/7 HTTP/1.1\" 200 1\n","stream":"stdout"}`,
	`Mar  2 00:30:00 lb haproxy[9]: 192.0.2.1:5 [02/Mar/2026:00:30:00.655] web~ api/s1 1/0/3/6/10 200 27 - - ---- 1/1/1/1/0 0/0 "GET /carts/7 HTTP/1.1"`,
	`192.0.2.1:5 [02/Mar/2026:00:30:00.655] web api/<NOSRV> 1/-1/-1/-1/+10 200 +27 - - LR-- 1/1/1/1/0 0/0 {a "b" 500|c} {} "GET https://shop.test/carts/7 HTTP/2.0" 0/0/0/0/0 -/-`,
	`2026-03-02T00:30:00.1+00:00 heroku[router]: at=info method=GET path="/carts/7?a=b" host=shop.test status=200 bytes=1`,
	`{"time":1772411400000,"req":{"method":"GET","url":"/carts/7"},"res":{"statusCode":200},"message":"done"}`,
	`{"date":"2026-03-02","time":"00:30:00","cs-method":"GET","cs-uri-stem":"/carts/7","sc-status":"200"}`,
	`{"ClientRequestMethod":"GET","ClientRequestURI":"/carts/7","EdgeResponseStatus":200,"EdgeStartTimestamp":1772411400000000000}`,
	`{"requestTime":"02/Mar/2026:00:30:00 +0000","httpMethod":"GET","path":"/carts/7","status":"200"}`,
	`{"timestamp":"2026-03-02T00:30:00Z","jsonPayload":{"method":"GET","path":"/carts/7","status":200}}`,
	`{"@timestamp":"2026-03-02T00:30:00Z","message":"served","http":{"request":{"method":"GET"},"response":{"status_code":200}},"url":{"path":"/carts/7"}}`,
	`{"@timestamp":"2026-03-02T00:30:00Z","http.request.method":"GET","http.response.status_code":200,"url.path":"/carts/7"}`,
	`{"service":{"path":"/"},"request":{"method":"GET","uri":"/carts/7"},"response":{"status":200},"started_at":1772411400000}`,
	"time:[02/Mar/2026:00:30:00 +0000]\tsize:404\treq:GET /carts/7 HTTP/1.1\tstatus:200",
	`[GIN] 2026/03/02 - 00:30:00 | 200 |  404µs | 192.0.2.1 | GET      "/carts/7"`,
	`2026-03-01 23:30:00,123 -0100 INFO 192.0.2.1:5 - "GET /carts/7 HTTP/1.1" 200 OK`,
}

func TestEveryLayoutGivesTheSameRequest(t *testing.T) {
	for _, text := range accessLayouts {
		for _, content := range []string{text, "\ufeff" + text + "\r\n\r\n", formattest.Gzip(t, text+"\n")} {
			if got := formattest.MustRead(t, content).Accesses; len(got) != 1 || describeAccess(got[0]) != "2026-03-02 GET /carts/7 200" || got[0].Text != text {
				t.Errorf("%s gives %+v", text, got)
			}
		}
	}
}

func TestOnlyAnHTTPRequestHasAMethod(t *testing.T) {
	for request, want := range map[string]string{
		`"\x16\x03\x01" 400`:                  "  0",
		`"- - -" 0`:                           "  0",
		`"-" 408`:                             "  0",
		`"HELLO there" 400`:                   "  0",
		`"- http://shop.test:80- -" 400`:      "  0",
		`"GET /old" 200`:                      "GET /old 200",
		`"OPTIONS * HTTP/1.0" 200`:            "OPTIONS * 200",
		`"GET http://shop.test HTTP/1.1" 301`: "GET / 301",
		`"GET /a\x22b\"c dé HTTP/1.1" 400`:    "GET /a%22b%22c%20d%C3%A9 400",
		`"GET /a" HTTP/1.1" 0`:                "GET /a%22 0",
		`"GET /a HTTP/1.1" -`:                 "GET /a 0",
	} {
		got := formattest.MustRead(t, `- - - [02/Mar/2026:00:30:00 +0000] `+request+" 1\n")
		if describeAccess(got.Accesses[0]) != "2026-03-02 "+want || got.Notices != nil {
			t.Errorf("%s gives %+v", request, got)
		}
	}
}

func wantAccesses(t *testing.T, log string, want ...string) {
	t.Helper()
	var got []string
	for _, a := range formattest.MustRead(t, log).Accesses {
		got = append(got, describeAccess(a))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s\n got %q\nwant %q", log, got, want)
	}
}

func TestHAProxyLinesWithoutAnAnswerOrARequest(t *testing.T) {
	const start = "192.0.2.1:5 [02/Mar/2026:00:30:00.655] web api/s1 "
	wantAccesses(t, linesOf(
		start+`1/0/3/-1/10 -1 0 - - CD-- 1/1/1/1/0 0/0 "GET /a HTTP/1.1"`, start+`-1/-1/-1/-1/0 400 0 - - PR-- 1/1/0/0/0 0/0 "<BADREQ>"`,
		start+"1/0/5 212 -- 1/1/0/0/0 0/0", start+`1/0/3/6/10 200 0 - - ---- 1/1/1/1/0 0/0 "GET /b?long=cu`,
	), "2026-03-02 GET /a 0", "2026-03-02   0", "2026-03-02   0", "2026-03-02 GET /b 200")
}

const w3cLog = "#Software: a server\n#Date: 2026-03-01 00:00:00\n#Fields: sc-status cs(User-Agent) cs-uri time cs-method\n" +
	"201 \"an agent\" /a?b=c 10:00 POST\n#Fields: date time cs-method cs(Referer) cs-uri-stem sc-status\n2026-03-02\t10:00:00\tGET\ta b\t/b\t000\n"

func TestAW3CLogIsReadByItsLatestFields(t *testing.T) {
	wantAccesses(t, w3cLog, "2026-03-01 POST /a 201", "2026-03-02 GET /b 0")
	for log, want := range map[string]string{
		w3cLog + "2026-03-02\t10:00:00\tGET":               "line 7: the file ends in the middle",
		"#Fields: date cs-uri-stem\n2026-03-02 /a\n":       "line 1: #Fields must name cs-method",
		"#Fields: date cs-method cs-uri\n2026-03-02 GET\n": "no line has the fields",
	} {
		formattest.Refused(t, log, want)
	}
}

func TestAnExportOfRequestsIsALog(t *testing.T) {
	wantAccesses(t, `[{"httpRequest": {"requestMethod": "GET", "requestUrl": "https://shop.test/a", "status": 200},
		"jsonPayload": {"statusDetails": "sent"}, "timestamp": "2026-03-02T10:00:00Z"}]`, "2026-03-02 GET /a 200")
}

func TestARequestInNoLayoutStillCounts(t *testing.T) {
	wantAccesses(t, linesOf("POST /pay?n=300 201 3ms", combinedLine, `| 404 | 1ms | PUT "/b"`, `[error] 7#7: failed (111: refused), request: "GET /c HTTP/1.1"`),
		"2026-03-02 GET /carts/7 200", "2026-03-02 POST /pay 201", "2026-03-02 PUT /b 404", "0001-01-01   0")
}

func TestForeignLinesAreCountedAndPointedTo(t *testing.T) {
	got := formattest.MustRead(t, "starting\n"+combinedLine+"\n"+`{"msg":"stopping"}`)
	if want := []string{"Left out 2 lines in no known layout of an access log, the first on line 1."}; len(got.Accesses) != 3 || !slices.Equal(got.Notices, want) {
		t.Errorf("got %+v", got)
	}
}

func TestALogThatEndsInMidLineIsAnError(t *testing.T) {
	for _, last := range []string{combinedLine[:20], combinedLine[:60], combinedLine[:len(combinedLine)-2], `{"status":200,`} {
		formattest.Refused(t, combinedLine+"\n"+last, "line 2: the file ends in the middle")
	}
}

func TestALineHasALimit(t *testing.T) {
	testkit.Must(t, formattest.ReadWithin(len(combinedLine)+1, logs.ReadAccessLog, combinedLine+"\n"))
	err := formattest.ReadWithin(len(combinedLine)+1, logs.ReadAccessLog, combinedLine+"\n"+combinedLine+" \n")
	formattest.WantError(t, err, "line 2 is larger than the limit")
}

func TestADocumentThatQuotesALogIsNoLog(t *testing.T) {
	for _, content := range []string{
		"<html>\n" + combinedLine + "\nLOG:  statement: SELECT 1\n</html>",
		"{\n\"a\": \"LOG:  statement: SELECT 1\",\n\"b\":\n" + accessLayouts[7] + "\n}",
		`{"output": "LOG:  statement: SELECT 1"}`,
		`{"time":"2026-03-02T00:30:00Z","status":200,"method":"checkout"}`,
		"client: ERROR:  division by zero\n",
	} {
		formattest.Refused(t, content, "no known kind")
	}
}

func FuzzAccessLog(f *testing.F) {
	for _, text := range accessLayouts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, _ := formattest.Read(combinedLine + "\n" + text + "\n")
		for _, a := range got.Accesses {
			if strings.ContainsAny(a.Path, "? \n") || a.Status < 0 || a.Status > 999 {
				t.Errorf("got %+v", a)
			}
		}
	})
}
