package compare

import (
	"strconv"
	"strings"
	"testing"
)

func TestAShelfGivesBackEachTextWhetherOrNotItIsCompressed(t *testing.T) {
	a, err := newArchive()
	if err != nil {
		t.Fatal(err)
	}
	s, texts := a.bodies, map[extent]string{}
	fill := func(word string, bytes int, into map[extent]string) {
		for i := range bytes / 5000 {
			text := strings.Repeat(word+strconv.Itoa(100_000_000+i), 500)
			into[s.put([]byte(text))] = text
		}
	}
	want := func(compressed bool, texts map[extent]string) {
		t.Helper()
		if (s.packed > 0) != compressed {
			t.Fatalf("%d of %d blocks are compressed", s.packed, len(s.blocks))
		}
		for at, text := range texts {
			if s.get(at) != text {
				t.Fatalf("the text at %v is %.20q, want %.20q", at, s.get(at), text)
			}
		}
	}
	fill("a", plainBytes-1<<20, texts)
	want(false, texts)
	for word, bytes := range map[string]int{"b": 2 << 20, "c": 3 << 20} {
		takeBack, passing := s.mark(), map[extent]string{}
		fill(word, bytes, passing)
		want(true, passing)
		takeBack()
	}
	fill("d", 100_000, texts)
	want(true, texts)
}
