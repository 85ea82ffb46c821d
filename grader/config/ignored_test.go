package config

import (
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAnIgnoredPathIsAnEndpointAndSteps(t *testing.T) {
	got, err := ParseIgnoredPath(`GET /carts/{cartId}/ $.items[*]..id["a \"b\""]['c.d'][3].*`)
	want := IgnoredPath{"GET /carts/{}", []PathStep{
		{Key: "items"}, {Element: true, Any: true}, {Key: "id", Deep: true}, {Key: `a "b"`}, {Key: "c.d"}, {Element: true, Index: 3}, {Key: "*", Any: true},
	}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v, -want +got:\n%s", err, diff)
	}
}

func TestAnIgnoredPathThatCannotBeReadNamesItsField(t *testing.T) {
	for _, path := range []string{"", "uptime", "/health $.a", "GET /health", "$.", "$a", "$.a[", "$[-1]", "$.a, $.b", "$.a*", "$[?(@.a)]", `$["\q"]`} {
		config := Config{Collection: Collection{IgnoredPaths: []string{"$", path}}}
		if err := config.Validate(); err == nil || strings.Count(err.Error(), "collection.ignored_paths.1") != 1 {
			t.Errorf("%q gave %v", path, err)
		}
	}
}

func FuzzAnIgnoredPathKeepsItsSteps(f *testing.F) {
	f.Add(`GET /carts/{cartId}/ $.items[*]..id["a \"b\""]['c.d'][3].*`, "a.b")
	f.Fuzz(func(t *testing.T, text, key string) {
		path, err := ParseIgnoredPath(text)
		if err != nil || len(path.Steps) > 0 && path.Steps[0].Header {
			return
		}
		longer, err := ParseIgnoredPath(text + "[" + strconv.Quote(key) + "]")
		path.Steps = append(path.Steps, PathStep{Key: key})
		if diff := cmp.Diff(path, longer); diff != "" || err != nil {
			t.Errorf("with one more key: %v\n%s", err, diff)
		}
	})
}
