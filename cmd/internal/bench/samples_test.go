package bench

import (
	"bufio"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/web/benchdata"
)

// A sample is generated input of some size, in which about one item in fifty has a fault.
type sample struct {
	*rand.Rand
	b      testing.TB
	dir    string
	size   int
	faults int64
	// clock is the time of the latest call, for stamp.
	clock int
	files []sampleFile
	out   *bufio.Writer
}

// A sampleFile has the name of the flag, and of the form's field, that takes it.
type sampleFile struct{ field, path string }

func newSample(b testing.TB, size int, write func(*sample)) *sample {
	s := &sample{Rand: rand.New(rand.NewPCG(benchdata.Seed(), uint64(size))), b: b, dir: b.TempDir(), size: size}
	write(s)
	return s
}

func (s *sample) args() (args []string) {
	for _, f := range s.files {
		if f.field != "evidence" {
			args = append(args, "--"+strings.ReplaceAll(f.field, "_", "-"))
		}
		args = append(args, f.path)
	}
	return args
}

// file adds a file of what write prints.
func (s *sample) file(field, name string, write func()) {
	file, err := os.Create(filepath.Join(s.dir, name))
	clitest.Check(s.b, err)
	s.out, s.files = bufio.NewWriter(file), append(s.files, sampleFile{field, file.Name()})
	write()
	clitest.Check(s.b, errors.Join(s.out.Flush(), file.Close()))
}

// list adds a file of items between a head and a tail.
func (s *sample) list(field, name, head, between, tail string, item func(i int)) {
	s.file(field, name, func() {
		s.printf("%s", head)
		for i := range s.size {
			if i > 0 {
				s.printf("%s", between)
			}
			item(i)
		}
		s.printf("%s\n", tail)
	})
}

func (s *sample) lines(field, name string, line func(i int)) { s.list(field, name, "", "\n", "", line) }

func (s *sample) printf(format string, args ...any) { fmt.Fprintf(s.out, format, args...) }

// fault decides whether an item has one. The first always does, so that a small sample is not clean.
func (s *sample) fault() bool {
	if s.faults > 0 && s.IntN(50) > 0 {
		return false
	}
	s.faults++
	return true
}

func pick[T any](is bool, yes, no T) T {
	if is {
		return yes
	}
	return no
}

var sampleWords = strings.Fields("order cart user stock price batch route parcel invoice refund coupon region vendor ledger basket")

func (s *sample) word() string { return sampleWords[s.IntN(len(sampleWords))] }

func (s *sample) millis() float64 { return 5 + 20*s.ExpFloat64() }

func (s *sample) path() string { return fmt.Sprintf("/v1/%ss/%d", s.word(), 1+s.IntN(2000)) }

func sampleTime(i int) time.Time {
	return benchdata.End.Add(time.Duration(i) * 10 * time.Millisecond)
}

func stamp(i int) string { return sampleTime(i).Format("2006-01-02T15:04:05.000Z") }

func (s *sample) junit() {
	s.file("evidence", "results.xml", func() {
		s.printf("%s<testsuites>\n", xml.Header)
		for first := 0; first < s.size; first += 100 {
			class := fmt.Sprintf("com.shop.%s.Suite%dTest", s.word(), first/100)
			s.printf("<testsuite name=%q tests=\"%d\" timestamp=\"2026-10-24T14:02:00\">\n", class, min(100, s.size-first))
			for i := first; i < min(first+100, s.size); i++ {
				s.printf(`  <testcase classname=%q name="test_%s_%s_%s_%d" time="%.3f"`, class, s.word(), s.word(), s.word(), i, s.ExpFloat64()/20)
				if !s.fault() {
					s.printf("/>\n")
					continue
				}
				s.printf(`><failure type="AssertionError" message="expected 200 but was 500">`)
				for range 12 {
					s.printf("\tat %s.%s(Suite.java:%d)\n", class, s.word(), 1+s.IntN(900))
				}
				s.printf("</failure></testcase>\n")
			}
			s.printf("</testsuite>\n")
		}
		s.printf("</testsuites>\n")
	})
}

func (s *sample) measurements() {
	head := fmt.Sprintf(`{"measurements":{"regression":{"passed":0,"total":%d,"findings":[`, s.size)
	s.faults = int64(s.size)
	s.list("evidence", "measurements.json", head, ",\n", "]}}}", func(i int) {
		s.printf(`{"check":"body","endpoint":"GET /v1/%ss/{id}","field":"$.%s%d","detail":"was %d, is 0"}`, s.word(), s.word(), i, 1+s.IntN(900))
	})
}

func (s *sample) k6Lines() {
	s.lines("evidence", "k6.ndjson", func(i int) {
		failed := s.fault()
		tags := fmt.Sprintf(`{"expected_response":"%t","method":"GET","name":"http://shop.test%s","scenario":"default","status":"%d"}`, !failed, s.path(), pick(failed, 500, 200))
		const point = `{"metric":%q,"type":"Point","data":{"time":%q,"value":%.4g,"tags":%s}}`
		s.printf(point+"\n", "http_reqs", stamp(i), 1.0, tags)
		s.printf(point+"\n", "http_req_duration", stamp(i), s.millis(), tags)
		s.printf(point, "checks", stamp(i), pick(failed, 0, 1.0), `{"check":"status is 200","group":""}`)
	})
}

// k6Summary has a check for each item.
func (s *sample) k6Summary() {
	const tail = `}},"metrics":{"http_reqs":{"count":900,"rate":30},"http_req_duration":{"min":1,"med":20,"max":90,"p(95)":60,"p(99)":80}}}`
	s.list("evidence", "summary.json", `{"root_group":{"name":"","path":"","groups":{},"checks":{`, ",\n", tail, func(i int) {
		fails := pick(s.fault(), 1, 0)
		s.printf(`"%[1]s %[2]d is there":{"name":"%[1]s %[2]d is there","passes":%[3]d,"fails":%[4]d}`, s.word(), i, 1-fails, fails)
	})
}

func (s *sample) jmeterCSV() {
	const head = "timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success,failureMessage,bytes,URL\n"
	s.list("evidence", "results.jtl", head, "\n", "", func(i int) {
		s.printf("%d,%.0f,Open %s,%s,,%d,http://shop.test%s", sampleTime(i).UnixMilli(), s.millis(), s.word(),
			pick(s.fault(), "500,Server Error,users 1-1,text,false", "200,OK,users 1-1,text,true"), s.IntN(3000), s.path())
	})
}

func (s *sample) jmeterXML() {
	s.list("evidence", "results.jtl", xml.Header+`<testResults version="1.2">`, "\n", "</testResults>", func(i int) {
		s.printf(`<httpSample t="%.0f" ts="%d" lb="Open %s" %s tn="users 1-1" dt="text" by="%d"><java.net.URL>http://shop.test%s</java.net.URL></httpSample>`,
			s.millis(), sampleTime(i).UnixMilli(), s.word(), pick(s.fault(), `s="false" rc="500" rm="Server Error"`, `s="true" rc="200" rm="OK"`), s.IntN(3000), s.path())
	})
}

func (s *sample) vegeta() {
	s.lines("evidence", "vegeta.json", func(i int) {
		s.printf(`{"attack":"","seq":%d,%s,"timestamp":%q,"latency":%.0f,"bytes_out":0,"bytes_in":%d,"body":null,"method":"GET","url":"http://shop.test%s"}`,
			i, pick(s.fault(), `"code":500,"error":"500 Internal Server Error"`, `"code":200,"error":""`), stamp(i), 1e6*s.millis(), s.IntN(3000), s.path())
	})
}

func (s *sample) wireMockJournal() {
	s.list("evidence", "journal.json", `{"requests":[`, ",\n", fmt.Sprintf(`],"meta":{"total":%d}}`, s.size), func(i int) {
		missed := s.fault()
		s.printf(`{"id":"%032x","request":{"url":%[2]q,"absoluteUrl":"http://stock.test%[2]s","method":"GET","headers":{"Accept":"application/json"},"loggedDate":%d},`+
			`"responseDefinition":{"status":%[4]d},"response":{"status":%[4]d,"headers":{"Content-Type":"application/json"},"bodyAsBase64":%q},"wasMatched":%t}`,
			s.Uint64(), s.path(), sampleTime(i).UnixMilli(), pick(missed, 404, 200), base64.StdEncoding.EncodeToString([]byte(s.item())), !missed)
	})
}

// sarif has a fault in every result, as a scanner reports nothing else.
func (s *sample) sarif() {
	var rules []string
	for _, word := range sampleWords {
		rules = append(rules, fmt.Sprintf(`{"id":"unchecked-%s","shortDescription":{"text":"Input is not checked"},"properties":{"security-severity":"7.5"}}`, word))
	}
	s.faults = int64(s.size)
	s.list("evidence", "scan.sarif", `{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"Scanner","rules":[`+strings.Join(rules, ",")+`]}},"results":[`, ",\n", "]}]}", func(i int) {
		s.printf(`{"ruleId":"unchecked-%s","level":"warning","message":{"text":"The %s reaches a query"},"locations":[{"physicalLocation":`+
			`{"artifactLocation":{"uri":"src/%s/file%d.go"},"region":{"startLine":%d}}}]}`, s.word(), s.word(), s.word(), i/5, 1+i%5*100+s.IntN(100))
	})
}

func (s *sample) pods() {
	s.list("evidence", "pods.json", `{"apiVersion":"v1","items":[`, ",\n", `],"kind":"List"}`, func(i int) {
		s.printf(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"shop-7cbf974df9-%05x","namespace":"ci","labels":{"pod-template-hash":"7cbf974df9"},`+
			`"ownerReferences":[{"kind":"ReplicaSet","name":"shop-7cbf974df9"}]},"spec":{"containers":[{"name":"app","image":"shop:%d"}]},"status":{"phase":"Running",`+
			`"conditions":[{"type":"Ready","status":"True"}],"containerStatuses":[{"name":"app","ready":true,"restartCount":%d,"state":{"running":{"startedAt":%q}}}]}}`,
			i, s.IntN(100), pick(s.fault(), 1, 0), stamp(i))
	})
}

// postgresLogs are of two runs, of which the later has an error for each fault. The layout takes a
// time, a process, a severity, a message and the statement that failed.
func postgresLogs(extension, layout string) func(*sample) {
	return func(s *sample) {
		for _, field := range []string{"recording", "evidence"} {
			s.lines(field, field+extension, func(i int) {
				at, process := sampleTime(i).Format("2006-01-02 15:04:05.000 UTC"), 100+s.IntN(20)
				query := fmt.Sprintf("SELECT id, name FROM %ss WHERE id = %d ORDER BY id LIMIT 20", sampleWords[i%len(sampleWords)], s.IntN(1e6))
				s.printf(layout, at, process, "LOG", "statement: "+query, "")
				if field == "evidence" && s.fault() {
					s.printf("\n"+layout, at, process, "ERROR", "division by zero", query)
				}
			})
		}
	}
}

const (
	postgresPlain = "%s [%d] %s:  %s%.0s"
	postgresJSON  = `{"timestamp":%q,"user":"app","pid":%[2]d,"session_id":"69a55e00.%[2]x","error_severity":%q,"message":%q,"statement":%q}`
	postgresCSV   = `%s,"app","shop",%[2]d,"[local]",69a55e00.%[2]x,1,"idle",,3/7,0,%s,00000,%q,,,,,,%q,,,"psql"`
)

// accessLog has a call to an untested endpoint for each fault.
func (s *sample) accessLog() {
	agents := []string{"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0 Safari/537.36", "okhttp/4.12.0", "curl/8.5.0"}
	s.lines("production", "access.log", func(i int) {
		s.printf(`192.0.2.%d - - [%s] "%s %s HTTP/1.1" 200 %d "-" "%s"`, 1+s.IntN(254), sampleTime(i).Format("02/Jan/2006:15:04:05 -0700"),
			pick(s.fault(), "DELETE", "GET"), s.path(), s.IntN(3000), agents[s.IntN(len(agents))])
	})
}

// review has an issue for each item, which is critical for a fault.
func (s *sample) review() {
	s.list("evidence", "review.json", `{"issues":[`, ",\n", "]}", func(i int) {
		s.printf(`{"dimension":%q,"severity":%q,"title":"Function %s%d is nested too deeply","location":"src/%s/file%d.js:%d"}`,
			pick(i%2 == 0, "quality", "correctness"), pick(s.fault(), "critical", "minor"), s.word(), i, s.word(), i%400, 1+s.IntN(900))
	})
}

func (s *sample) axe() {
	s.list("evidence", "axe.json", "[", ",\n", "]", func(i int) {
		s.printf(`{"testEngine":{"name":"axe-core","version":"4.10.0"},"url":"http://shop.test/%s/%d","violations":[{"id":"label","impact":%[3]q,`+
			`"help":"Form elements must have labels","nodes":[{"impact":%[3]q,"html":"<input>","target":["#%[1]s-%[2]d"]}]}],"passes":[],"incomplete":[],"inapplicable":[]}`,
			s.word(), i, pick(s.fault(), "critical", "minor"))
	})
}

// frames returns what a baseline and a candidate showed.
func (s *sample) frames() (baseline, candidate []string) {
	for i := range s.size {
		frame := "tick " + strconv.Itoa(i) + " shows the " + s.word()
		baseline, candidate = append(baseline, frame), append(candidate, pick(s.fault(), "another frame", frame))
	}
	return baseline, candidate
}

func (s *sample) framesAsJSON() {
	baseline, candidate := s.frames()
	s.file("evidence", "rollout.json", func() {
		s.printf(`{"scenarios":[`)
		for first := 0; first < s.size; first += 1000 {
			end := min(first+1000, s.size)
			s.printf(`%s{"name":"s%d","baseline":["%s"],"candidate":["%s"]}`, pick(first > 0, ",", ""), first,
				strings.Join(baseline[first:end], `","`), strings.Join(candidate[first:end], `","`))
		}
		s.printf("]}")
	})
}

func (s *sample) framesAsText() {
	baseline, candidate := s.frames()
	s.lines("baseline", "baseline.txt", func(i int) { s.printf("%s", baseline[i]) })
	s.lines("candidate", "candidate.txt", func(i int) { s.printf("%s", candidate[i]) })
}

// goBenchmarks has ten runs of each item. One with a fault takes twice as long afterwards.
func (s *sample) goBenchmarks() {
	runs := func(i int, nanos float64) {
		for range 10 {
			s.printf("BenchmarkCase%d-8\t1000000\t%.1f ns/op\n", i, nanos+s.Float64())
		}
	}
	s.lines("bench_before", "before.txt", func(i int) { runs(i, 1000) })
	s.lines("bench_after", "after.txt", func(i int) { runs(i, pick(s.fault(), 2000.0, 1000)) })
}
