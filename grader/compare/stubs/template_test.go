package stubs

import (
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"shipgrade/grader/evidence"
)

func TestACreatedIDIsGeneratedInAStatementEvenIfItReadsLikeAWord(t *testing.T) {
	start := time.Unix(1_700_000_000, 0)
	insert := func(id string) *evidence.SQLCall {
		return &evidence.SQLCall{
			Statement: evidence.Statement{SQL: "INSERT INTO t VALUES ($1)", Dependency: "db", Start: start.Add(time.Millisecond)},
			SQLDetail: evidence.SQLDetail{Parameters: []evidence.SQLValue{&id}, Results: []evidence.SQLResult{{Tag: "INSERT 0 1"}}},
		}
	}
	for key, want := range map[string]bool{"id": true, "note": false} {
		created := &evidence.Exchange{
			Method: http.MethodPost, URL: &url.URL{Path: "/things"}, Start: start, Millis: 2, Status: http.StatusCreated,
			Response: evidence.Message{Header: http.Header{"Content-Type": {"application/json"}}, Body: []byte(`{"` + key + `": "t_kabemunosadef4"}`)},
		}
		if _, got := New(nil, slices.Values([]*evidence.Exchange{created}), insert("t_kabemunosadef4")).FindSQL(insert("t_ravudemakesub7"), []Window{{}}); got != want {
			t.Errorf("answered as %s: matched is %v", key, got)
		}
	}
}
