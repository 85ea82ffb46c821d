package collecttest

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

	"shipgrade/grader/collect"
)

// Tree makes a file system of names and contents in turn.
func Tree(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return files
}

// Request has the paths as its evidence.
func Request(files fs.FS, paths ...string) collect.Request {
	var req collect.Request
	for _, path := range paths {
		req.Evidence = append(req.Evidence, collect.Input{FS: files, Path: path, Name: path})
	}
	return req
}

// Equal compares values, and tells nil from empty.
func Equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// Capture makes a HAR of calls such as `GET /carts 200 {"a":1}`, a second apart. A path that ends
// in /faulted comes with an outbound call that met a fault.
func Capture(calls ...string) string {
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
	return HAR(entries...)
}

// AccessLog writes a line for each "METHOD PATH STATUS".
func AccessLog(calls ...string) string {
	var log strings.Builder
	for _, c := range calls {
		cut := strings.LastIndex(c, " ")
		fmt.Fprintf(&log, "192.0.2.1 - - [02/Mar/2026:10:00:00 +0000] \"%s HTTP/1.1\"%s 1\n", c[:cut], c[cut:])
	}
	return log.String()
}

// Exercising is a run that made each "METHOD PATH STATUS", with logs as its production traffic.
func Exercising(calls []string, logs ...string) collect.Request {
	var entries []string
	for _, c := range calls {
		part := strings.Fields(c)
		entries = append(entries, fmt.Sprintf(`{"startedDateTime": "2026-03-03T10:00:00Z", "time": 1,
			"request": {"method": %q, "url": "http://shop.test%s"}, "response": {"status": %s}}`, part[0], part[1], part[2]))
	}
	req := Request(Tree("run.har", HAR(entries...)), "run.har")
	req.Production = NamedInputs("access", logs...)
	return req
}

// NamedInputs makes a file of each content, named for the stem and its index.
func NamedInputs(stem string, contents ...string) (inputs []collect.Input) {
	for i, content := range contents {
		name := fmt.Sprintf("%s%d", stem, i)
		inputs = append(inputs, collect.Input{FS: Tree(name, content), Path: name, Name: name})
	}
	return inputs
}

// FindingLines writes each finding as its count, check and title, and sorts the lines.
func FindingLines(findings []grader.Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%d %s: %s", f.Count, f.Check, f.Title()))
	}
	slices.Sort(lines)
	return lines
}

// WantRateOf checks a rate, with its findings as FindingLines writes them.
func WantRateOf(t *testing.T, rate *grader.Rate, passed, total int64, findings ...string) {
	t.Helper()
	Equal(t, [2]int64{rate.Passed, rate.Total}, [2]int64{passed, total})
	Equal(t, FindingLines(rate.Findings), findings)
}

// HAR makes a HAR file of entries.
func HAR(entries ...string) string {
	return `{"log": {"entries": [` + strings.Join(entries, ",") + `]}}`
}
