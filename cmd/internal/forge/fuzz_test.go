package forge

import (
	"testing"

	"shipgrade/grader/wording"
)

func FuzzOnlyTheFirstLineIsAMarker(f *testing.F) {
	f.Add("gate orders", "8f3c", "41", marker("ab", newVersion("c", "9")))
	f.Add("-->", "a b\n", "99999999999999999999999", "")
	f.Fuzz(func(t *testing.T, subject, commit, pipeline, text string) {
		wantKey, want := wording.Digest(subject), newVersion(commit, pipeline)
		if key, v := parseMarker(marker(wantKey, want) + text); key != wantKey || v != want {
			t.Errorf("read %s %v, want %s %v", key, v, wantKey, want)
		}
		if key, _ := parseMarker("> " + text); key != "" {
			t.Errorf("a quotation has the key %s", key)
		}
	})
}
