package callstore

import (
	"strconv"
	"strings"
	"testing"

	"shipgrade/grader/testkit"
)

func TestAStoreGivesBackEachBodyAndKeepsNoneAddedAfterACheckpoint(t *testing.T) {
	a, err := NewStore()
	testkit.Must(t, err)
	fill := func(word string, bytes int, texts map[extent]string) map[extent]string {
		t.Helper()
		for i := range bytes / 5000 {
			text := strings.Repeat(word+strconv.Itoa(100_000_000+i), 500)
			texts[a.putBody([]byte(text))] = text
		}
		for at, text := range texts {
			if got := a.bodies.get(at); got != text {
				t.Fatalf("the text at %v is %.20q, want %.20q", at, got, text)
			}
		}
		return texts
	}
	kept := fill("a", 15<<20, map[extent]string{})
	for word, bytes := range map[string]int{"b": 2 << 20, "c": 3 << 20} {
		size, undo := a.Size(), a.Checkpoint()
		fill(word, bytes, map[extent]string{})
		undo()
		if a.Size() != size {
			t.Errorf("%d bytes are left of %d", a.Size(), size)
		}
	}
	fill("d", 100_000, kept)
}
