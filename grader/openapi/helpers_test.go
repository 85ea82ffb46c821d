package openapi

import (
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"shipgrade/grader/evidence"
	"shipgrade/grader/testkit"
)

// loadFiles loads the first of the files, which are given as names and contents in turn.
func loadFiles(pairs ...string) (*Spec, error) {
	return Load(pairs[0], func(path string) ([]byte, error) {
		if at := slices.Index(pairs, path); at >= 0 {
			return []byte(pairs[at+1]), nil
		}
		return nil, fs.ErrNotExist
	})
}

func mustLoad(t *testing.T, text string) *Spec {
	t.Helper()
	spec, err := loadFiles("api.yaml", text)
	testkit.Must(t, err)
	return spec
}

// returning is a spec whose GET /x answers with a schema, beside some named ones.
func returning(version, schema, named string) string {
	return "openapi: " + version + "\npaths: {/x: {get: {responses: {200: {content: {application/json: {schema: " + schema +
		"}}}}}}}\ncomponents: {schemas: {" + named + "}}"
}

func ref(name string) string { return `{$ref: "#/components/schemas/` + name + `"}` }

// exchange makes a call of "GET /x 200". Bodies are JSON.
func exchange(line, request, response string) *evidence.Exchange {
	words := strings.Fields(line)
	target, _ := url.Parse(words[1])
	status, _ := strconv.Atoi(words[2])
	message := func(body string) evidence.Message {
		m := evidence.Message{Header: http.Header{}, Body: []byte(body), BodyKnown: true}
		if body != "" {
			m.Header.Set("Content-Type", "application/json; charset=utf-8")
		}
		return m
	}
	return &evidence.Exchange{Method: words[0], URL: target, Status: status, Request: message(request), Response: message(response)}
}

func wantProblems(t *testing.T, spec *Spec, e *evidence.Exchange, want string) {
	t.Helper()
	result, err := spec.Check(e)
	var got []string
	for _, p := range result.Problems {
		got = append(got, strings.TrimSpace(p.Check+" "+p.Field))
	}
	slices.Sort(got)
	if joined := strings.Join(slices.Compact(got), "; "); joined != want || err != nil {
		t.Errorf("%s %s %d %s %.100s: got %q and error %v, want %q", e.Method, e.URL, e.Status, e.Request.Body, e.Response.Body, joined, err, want)
	}
}
