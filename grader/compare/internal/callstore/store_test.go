package callstore

import (
	"testing"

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
