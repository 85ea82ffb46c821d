package readiness

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/collect/qualityinput"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/grader/formats"
	"shipgrade/grader/quality"
)

// oneOfEachKind is in the order of the format table.
func oneOfEachKind() []string {
	const (
		rrRecord = `{"msgType": "rrpair", "direction": "IN", "l7protocol": "http", "uuid": "AAECAwQFBgcICQoLDA0ODw==",
			"http": {"req": {"method": "GET", "url": "/a", "uri": "/a?b=1", "host": "shop.test"}, "res": {"statusCode": 200}}}`
		fence = "\n```\n"
	)
	return []string{
		suite(passing, failing),
		`<TestRun><Results><UnitTestResult testName="a" outcome="Failed"/></Results></TestRun>`,
		`<test-run><test-case name="a" result="Failed"/></test-run>`,
		`<assemblies><assembly passed="0"><test name="a" result="Fail"/></assembly></assemblies>`,
		`{"numTotalTests": 1, "testResults": [{"assertionResults": [{"title": "a", "status": "failed"}]}]}`,
		`{"config": {"rootDir": "/"}, "suites": [{"specs": [{"title": "a", "tests": [{"status": "flaky"}]}]}]}`,
		collecttest.Capture(`POST /api/carts 201 {"id":71}`, `GET /api/carts/71 200 {"id":71,"lines":[{"sku":"SKU-1"}]}`, "GET /faulted 500"),
		"### REQUEST ###" + fence + "GET http://shop.test/a HTTP/1.1" + fence + "\n### RESPONSE ###" + fence + "HTTP/1.1 200 OK" + fence +
			"\n### METADATA ###" + fence + "direction: IN\nduration: 1.5s" + fence,
		strings.Join(strings.Fields(rrRecord), " "),
		k6Summary(100, 2, `"min": 1, "p(95)": 8, "p(99)": 9, "thresholds": {"p(95)<9": false}`),
		`{"metric":"http_req_duration","type":"Point","data":{"value":4.5,"tags":{"method":"GET","url":"/a","status":"500"}}}` + "\n",
		"timeStamp,elapsed,label,responseCode,success\n1700000000000,12,a,200,false\n",
		`<testResults><httpSample t="2" s="true" lb="home" rc="200"/></testResults>`,
		vegetaCalls(3, 20),
		`{"requests": [{"id": "e1", "request": {"method": "GET", "url": "/stock/7", "loggedDate": 1700000000123}, "wasMatched": true,
			"responseDefinition": {"status": 503}}], "meta": {"total": 1}}`,
		scanLog(scanResult("a.go", 3)),
		"mode: set\nx.test/m/a.go:3.9,5.2 1 0\n",
		"SF:a.c\nDA:1,0\nend_of_record\n",
		`<coverage><project><file path="a.php"><line num="3" type="stmt" count="0"/></file></project></coverage>`,
		`<coverage><packages><class filename="a.py"><lines><line number="1" hits="1"/><line number="2" hits="0"/></lines></class></packages></coverage>`,
		`<report><package name="p"><sourcefile name="A.java"><line nr="3" mi="2" ci="1"/></sourcefile></package></report>`,
		measured,
		listing(podJSON("ci/cart-1", `"restartCount": 2`), eventJSON("cart-1", "Unhealthy", 2)),
		`{"pid":7,"session_id":"69a55e00.7","error_severity":"ERROR","state_code":"22012","message":"e","statement":"SELECT 1"}` + "\n",
		`2026-03-02 10:00:00.123 UTC,"app","shop",7,"[local]",69a55e00.7,1,"idle",2026-03-02 10:00:00 UTC,3/1,0,LOG,00000,"statement: SELECT 1",,,,,,,,,"psql"` + "\n",
		`{"Action":"fail","Package":"p","Test":"TestA"}` + "\n",
		"1..1\nnot ok 1 - a\n",
		`{"reportFormat": "CTRF", "results": {"tests": [{"name": "a", "status": "failed"}]}}`,
		postgresLog("SELECT a FROM b WHERE c = 1"),
		collecttest.AccessLog("GET /api/carts/7 200"),
	}
}

func TestEveryKindOfFileIsAFuzzSeed(t *testing.T) {
	var got, want []string
	for _, content := range oneOfEachKind() {
		known, err := formats.Recognize("file", func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil })
		if err != nil {
			t.Fatalf("%s: %v", content, err)
		}
		got = append(got, known.Kind())
	}
	for _, kind := range formats.Kinds() {
		want = append(want, kind.Name)
	}
	collecttest.Equal(t, got, want)
}

// Any bytes are refused in printable words, or give evidence that a server takes and grades. Packing
// them or marking their encoding changes no measurement.
func FuzzAnyFile(f *testing.F) {
	for i, content := range oneOfEachKind() {
		f.Add([]byte(content), uint8(i))
	}
	f.Add([]byte(gzipped(suite(failing))), uint8(0))
	f.Add([]byte(`{"issues": [{"dimension": "quality", "severity": "minor", "title": "Deep nesting"}]}`), uint8(0))
	f.Fuzz(func(t *testing.T, content []byte, packing uint8) {
		plain, packed := collecttest.Request(collecttest.Tree("file", string(content)), "file"), collecttest.Request(collecttest.Tree("file", repacked(string(content), packing)), "file")
		collecttest.Equal(t, gradedOrRefused(t, packed), gradedOrRefused(t, plain))
		if found, err := qualityinput.Read(t.Context(), &qualityinput.Request{Evidence: plain.Evidence}); !refusedPrintably(t, err) {
			collecttest.Equal(t, sent(t, found).Normalize(), nil)
			_, err := json.Marshal(quality.NewRecord(quality.Header{}, found, quality.Resolve(config.Quality{})))
			collecttest.Equal(t, err, nil)
		}
	})
}

// The same holds of a run beside a recording, a spec and a production log.
func FuzzAnyFilesTogether(f *testing.F) {
	log := collecttest.AccessLog("GET /api/carts/7 200")
	for _, content := range oneOfEachKind() {
		f.Add(content, content, cartSpec, log)
	}
	f.Fuzz(func(t *testing.T, replayed, recorded, spec, log string) {
		gradedOrRefused(t, collect.Request{
			Evidence: collecttest.NamedInputs("run", replayed), Recording: collecttest.NamedInputs("recording", recorded),
			Production: collecttest.NamedInputs("log", log), Spec: collect.SpecFromBytes("spec", []byte(spec)),
		})
	})
}

// gradedOrRefused returns nil for a refusal.
func gradedOrRefused(t *testing.T, req collect.Request) *grader.Measurements {
	t.Helper()
	found, err := Run(t.Context(), req)
	if refusedPrintably(t, err) {
		return nil
	}
	received := sent(t, &found)
	if err := received.Normalize(); err != nil {
		t.Fatalf("a server would refuse the evidence: %v", err)
	}
	in := grader.Input{Settings: req.Config.Settings()}
	graded, err := grader.Assess(in, received.Measurements, nil)
	if _, namesField := errors.AsType[fields.Errors](err); !namesField {
		collecttest.Equal(t, err, nil)
		local, err := grader.Assess(in, found.Measurements, nil)
		collecttest.Equal(t, err, nil)
		collecttest.Equal(t, sent(t, &graded.Card), sent(t, &local.Card))
	}
	return received.Measurements
}

func refusedPrintably(t *testing.T, err error) bool {
	t.Helper()
	if err != nil && (!utf8.ValidString(err.Error()) || strings.ContainsFunc(err.Error(), func(r rune) bool { return r < ' ' })) {
		t.Fatalf("the refusal cannot be printed: %q", err)
	}
	return err != nil
}

// sent returns a value as the API would read it.
func sent[T any](t *testing.T, value *T) *T {
	t.Helper()
	text, err := json.Marshal(value)
	received := new(T)
	if err == nil {
		err = fields.DecodeJSON(bytes.NewReader(text), received, grader.StrictMeasurements())
	}
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return received
}

// repacked marks content's encoding, compresses it, or both. A mark overrides the encoding that XML
// declares and replaces what is not UTF-8, so such content gets none.
func repacked(content string, packing uint8) string {
	if strings.HasPrefix(content, "\x1f\x8b") {
		return content
	}
	if utf8.ValidString(content) && !strings.Contains(content, "encoding") && !strings.HasPrefix(content, "\ufeff") {
		encodings := []encoding.Encoding{
			unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		}
		content, _ = encodings[packing/2%4].NewEncoder().String(content) // valid text always encodes
	}
	if packing%2 == 0 {
		return gzipped(content)
	}
	return content
}

func gzipped(content string) string {
	var packed strings.Builder
	w, _ := gzip.NewWriterLevel(&packed, gzip.HuffmanOnly) // the level is valid, and the fastest to set up
	_, _ = io.WriteString(w, content)                      // a Builder takes everything
	_ = w.Close()
	return packed.String()
}
