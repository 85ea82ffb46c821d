package callstore

import (
	"net/url"
	"strconv"
	"testing"

	"shipgrade/grader/evidence"
	"shipgrade/grader/packed"
)

func TestOnlyEqualBodiesShareAPlace(t *testing.T) {
	store := NewStore(packed.Quick())
	first := store.putBody([]byte("a"))
	if store.putBody([]byte("b")) == first || store.Side().putBody([]byte("b")) == first {
		t.Error("two bodies share a place")
	}
	if store.putBody([]byte("a")) != first || store.Size() != 2 {
		t.Errorf("a body is kept twice, in %d bytes", store.Size())
	}
}

func TestEveryCallThatWasAlsoSentCountsAsAUse(t *testing.T) {
	r := NewRun(NewStore(packed.Quick()))
	for i := range 2100 {
		r.AlsoSent(&evidence.Exchange{Method: "GET", URL: &url.URL{Path: "/orders/" + strconv.Itoa(i)}, Status: 200})
	}
	for value, want := range map[string]bool{"0": true, "2099": true, "2100": false} {
		if use, sent := r.UseOf(value); sent != want || use.Accepted != want {
			t.Errorf("%s: sent %t, %+v", value, sent, use)
		}
	}
}
