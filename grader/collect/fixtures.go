package collect

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"shipgrade/grader"

	"github.com/google/go-cmp/cmp"
)

// tree makes a file system of names and contents in turn.
func tree(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return files
}

// request has the paths as its evidence.
func request(files fs.FS, paths ...string) Request {
	var req Request
	for _, path := range paths {
		req.Evidence = append(req.Evidence, Input{files, path, path})
	}
	return req
}

// wantEqual compares values, and tells nil from empty.
func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// capture makes a HAR of calls such as `GET /carts 200 {"a":1}`, a second apart. A path that ends
// in /faulted comes with an outbound call that met a fault.
func capture(calls ...string) string {
	var entries []string
	for i, line := range calls {
		words := append(strings.SplitN(line, " ", 4), "")
		content := `{"text": ` + strconv.Quote(words[3]) + `}`
		if words[3] == "?" {
			content = `{"size": 9}`
		}
		entry := fmt.Sprintf(`"startedDateTime": "2026-03-01T10:00:%02dZ", "time": %d, "response": {"status": %s, "content": %s},
			"request": {"method": %q, "url": "http://localhost%s", "headers": [{"name": "b3", "value": "%016x-1"}]}`, i, 10*(i+1), words[2], content, words[0], words[1], i+1)
		entries = append(entries, "{"+entry+"}")
		if strings.HasSuffix(words[1], "/faulted") {
			entries = append(entries, `{"_direction": "outbound", "_mock": "matched", "_fault": {"name": "reset"}, `+entry+"}")
		}
	}
	return `{"log": {"entries": [` + strings.Join(entries, ",") + `]}}`
}

// accessLog writes a line for each "METHOD PATH STATUS".
func accessLog(calls ...string) string {
	var log strings.Builder
	for _, c := range calls {
		cut := strings.LastIndex(c, " ")
		fmt.Fprintf(&log, "192.0.2.1 - - [02/Mar/2026:10:00:00 +0000] \"%s HTTP/1.1\"%s 1\n", c[:cut], c[cut:])
	}
	return log.String()
}

// exercising is a run that made each "METHOD PATH STATUS", with logs as its production traffic.
func exercising(calls []string, logs ...string) Request {
	var entries []string
	for _, c := range calls {
		part := strings.Fields(c)
		entries = append(entries, fmt.Sprintf(`{"startedDateTime": "2026-03-03T10:00:00Z", "time": 1,
			"request": {"method": %q, "url": "http://shop.test%s"}, "response": {"status": %s}}`, part[0], part[1], part[2]))
	}
	req := request(tree("run.har", `{"log": {"entries": [`+strings.Join(entries, ",")+`]}}`), "run.har")
	req.Production = namedInputs("access", logs...)
	return req
}

// namedInputs makes a file of each content, named for the stem and its index.
func namedInputs(stem string, contents ...string) (inputs []Input) {
	for i, content := range contents {
		name := fmt.Sprintf("%s%d", stem, i)
		inputs = append(inputs, Input{tree(name, content), name, name})
	}
	return inputs
}

// findingLines writes each finding as its count, check and title, and sorts the lines.
func findingLines(findings []grader.Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%d %s: %s", f.Count, f.Check, f.Title()))
	}
	slices.Sort(lines)
	return lines
}

// wantRateOf checks a rate, with its findings as FindingLines writes them.
func wantRateOf(t *testing.T, rate *grader.Rate, passed, total int64, findings ...string) {
	t.Helper()
	wantEqual(t, [2]int64{rate.Passed, rate.Total}, [2]int64{passed, total})
	wantEqual(t, findingLines(rate.Findings), findings)
}
