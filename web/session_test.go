package web

import (
	"net/url"
	"path"
	"strings"
	"testing"
)

func FuzzALocalPathStaysBelowTheSubPath(f *testing.F) {
	for _, next := range []string{"/reports?a=/../b#c", "/a/%2e./b", "//other.test", `/\other.test`, "/a/.. "} {
		f.Add(next)
	}
	f.Fuzz(func(t *testing.T, next string) {
		if !isLocalPath(next) {
			return
		}
		// A browser drops tabs, line breaks and spaces at the end, and takes \ for / and %2e for a dot.
		asRead := strings.NewReplacer("\t", "", "\n", "", "\r", "", `\`, "/", "%2e", ".", "%2E", ".").Replace(strings.TrimRight(next, " "))
		steps := asRead[:strings.IndexAny(asRead+"?", "?#")]
		if to, err := url.Parse(asRead); err == nil && to.Host != "" || !strings.HasPrefix(path.Clean("/base"+steps)+"/", "/base/") {
			t.Errorf("%q leads away", next)
		}
	})
}
