package payload

import (
	"slices"
	"strings"
	"testing"
)

func FuzzDirectivesHoldNoCookieValueAndNoOrder(f *testing.F) {
	f.Add("Max-Age=5; Expires=Sun, 01-Mar-2026 11:00:00 GMT", `text/html; charset="x"`)
	f.Fuzz(func(t *testing.T, a, b string) {
		if one, other := CookieDirectives("s=1;"+a), CookieDirectives("s=2;"+a); !slices.Equal(one, other) {
			t.Errorf("the value shows: %q and %q", one, other)
		}
		if one, other := Directives("Vary", []string{a, b}), Directives("Vary", []string{b, a}); !slices.Equal(one, other) {
			t.Errorf("the order shows: %q and %q", one, other)
		}
		if media := Directives("Content-Type", []string{b}); strings.Contains(media[0], ";") {
			t.Errorf("the media type is %q", media[0])
		}
	})
}
