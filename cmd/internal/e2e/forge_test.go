package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"shipgrade/cmd/internal/clitest"
)

const forgeToken = "forge-s3cret"

type forgeComment struct {
	id           int
	author, body string
}

// A standIn is GitHub Enterprise with a job's token, or GitLab, with pull request 7 of shop/orders.
type standIn struct {
	t         *testing.T
	url, self string
	gitLab    bool
	mu        sync.Mutex
	comments  []forgeComment
	lastID    int
	head      string
	calls     int
	// fault, if set, answers in the forge's place.
	fault func(forge http.Handler, w http.ResponseWriter, r *http.Request)
}

// onEachForge runs a test with a server and a forge.
func onEachForge(t *testing.T, test func(t *testing.T, f *standIn)) {
	for _, name := range []string{"GitHub", "GitLab"} {
		t.Run(name, func(t *testing.T) { test(t, newStandIn(t, name == "GitLab")) })
	}
}

func newStandIn(t *testing.T, gitLab bool) *standIn {
	newBackend(t, nil)
	f, mux := &standIn{t: t, gitLab: gitLab, self: "shop-ci[bot]"}, http.NewServeMux()
	pull, list, edit, one := "/api/v3/repos/shop/orders/pulls/7", "/api/v3/repos/shop/orders/issues/7/comments", "PATCH ", "/api/v3/repos/shop/orders/issues/comments/{id}"
	user, login, header, token := "user", "login", "Authorization", "Bearer "+forgeToken
	answer := func(pattern string, status int, text func() string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status); fmt.Fprint(w, text()) })
	}
	if gitLab {
		pull = "/api/v4/projects/shop%2Forders/merge_requests/7"
		list, edit, one, user, login, header, token = pull+"/notes", "PUT ", pull+"/notes/{id}", "author", "username", "Private-Token", forgeToken
		answer("GET /api/v4/user", 200, func() string { return `{"username": "` + f.self + `"}` })
		answer("GET "+pull, 200, func() string { return `{"sha": "` + f.head + `"}` })
	} else {
		answer("GET /api/v3/user", 403, func() string { return `{"message": "Not for an integration"}` })
		answer("POST /api/graphql", 200, func() string { return `{"data": {"viewer": {"login": "` + f.self + `"}}}` })
		answer("GET "+pull, 200, func() string { return `{"head": {"sha": "` + f.head + `"}}` })
		mux.HandleFunc("GET /api/v3/repos/shop/orders/pulls", func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, map[bool]string{true: `[{"number": 7}]`, false: `[]`}[r.FormValue("head") == "guest:fix"])
		})
	}
	mux.HandleFunc("GET "+list, func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("page"))
		var items []string
		for _, c := range f.comments[min(len(f.comments), (page-1)*100):min(len(f.comments), page*100)] {
			body, _ := json.Marshal(c.body)
			items = append(items, fmt.Sprintf(`{"id": %d, "body": %s, %q: {%q: %q}}`, c.id, body, user, login, c.author))
		}
		fmt.Fprintf(w, "[%s]", strings.Join(items, ","))
	})
	body := func(r *http.Request) string {
		var in map[string]string
		_ = json.UnmarshalRead(r.Body, &in) // the test misses the text
		return in["body"]
	}
	at := func(r *http.Request) int {
		return slices.IndexFunc(f.comments, func(c forgeComment) bool { return strconv.Itoa(c.id) == r.PathValue("id") })
	}
	mux.HandleFunc("POST "+list, func(_ http.ResponseWriter, r *http.Request) { f.add(f.self, body(r)) })
	mux.HandleFunc(edit+one, func(_ http.ResponseWriter, r *http.Request) { f.comments[at(r)].body = body(r) })
	mux.HandleFunc("DELETE "+one, func(_ http.ResponseWriter, r *http.Request) { f.comments = slices.Delete(f.comments, at(r), at(r)+1) })
	f.url = clitest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.calls++
		switch {
		case r.Header.Get(header) != token:
			w.WriteHeader(http.StatusUnauthorized)
		case f.fault != nil:
			f.fault(mux, w, r)
		default:
			mux.ServeHTTP(w, r)
		}
	})
	return f
}

func (f *standIn) add(author, body string) {
	f.lastID++
	f.comments = append(f.comments, forgeComment{f.lastID, author, body})
}

// pipeline makes the test a job of the pull request. The commit's name ends in the pipeline's number.
func (f *standIn) pipeline(commit string) {
	number := strings.TrimLeft(commit, "c")
	inCI(f.t, "GH_TOKEN=", "GITLAB_TOKEN=", "GITLAB_CI=", "GITHUB_ACTIONS=true", "GITHUB_API_URL="+f.url+"/api/v3", "GITHUB_SERVER_URL=https://git.test",
		"GITHUB_REPOSITORY=shop/orders", "GITHUB_REF=refs/pull/7/merge", "GITHUB_HEAD_REF=fix", "GITHUB_BASE_REF=main", "GITHUB_SHA="+commit,
		"GITHUB_RUN_ID="+number, "GITHUB_JOB=unit", "GITHUB_TOKEN="+forgeToken)
	if f.gitLab {
		inCI(f.t, "GITLAB_CI=true", "CI_API_V4_URL="+f.url+"/api/v4", "CI_PROJECT_URL=https://git.test/shop/orders", "CI_OPEN_MERGE_REQUESTS=shop/orders!7",
			"CI_COMMIT_BRANCH=fix", "CI_COMMIT_SHA="+commit, "CI_PIPELINE_ID="+number, "CI_JOB_NAME=unit", "GITLAB_TOKEN="+forgeToken)
	}
}

// only returns the text of the pull request's one comment.
func (f *standIn) only() string {
	f.t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.comments) != 1 {
		f.t.Fatalf("%d comments, want 1: %v", len(f.comments), f.comments)
	}
	return f.comments[0].body
}
