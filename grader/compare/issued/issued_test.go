package issued

import (
	"testing"

	"shipgrade/grader/compare/internal/comparetest"
	"shipgrade/grader/testkit"
)

func TestOnlyWhatAWriteGaveOutIsFolded(t *testing.T) {
	for _, c := range []struct{ first, path, want string }{
		{`POST /posts => 201 {"id":"aa3f"}`, "/posts/aa3f/tags", "/posts/{id}/tags"},
		{`POST /posts => 201 | Location: /posts/beef`, "/posts/beef", "/posts/{id}"},
		{`PUT /files => 200 {"name":"notes_qzkxwv.txt"}`, "/files/notes_qzkxwv.txt", "/files/{id}"},
		{`POST /posts {"id":"aa3f"} => 201 {"id":"aa3f"}`, "/posts/aa3f", "/posts/aa3f"},
		{`POST /menus => 201 {"id":"settings"}`, "/settings", "/settings"},
		{`POST /feed => 201 {"id":"feed"}`, "/feed", "/feed"},
		{`POST /search => 200 [{"id":"cafe"}]`, "/cafe", "/cafe"},
	} {
		var ids IDs
		ids.Fold(comparetest.Exchange(comparetest.RecordedStart(), c.first))
		testkit.Same(t, c.first, ids.Fold(comparetest.Exchange(comparetest.RecordedStart(), "GET "+c.path+" => 200")), c.want)
	}
}
