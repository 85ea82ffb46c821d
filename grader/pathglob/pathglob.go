package pathglob

import (
	"path"
	"strings"
)

// Match holds a glob that starts with a slash to paths that do, so that "/*" cannot take in
// every test suite. Only "**" takes in a finding with no endpoint.
func Match(glob, p string) bool {
	if strings.HasPrefix(glob, "/") && !strings.HasPrefix(p, "/") || p == "" && glob != "**" {
		return false
	}
	return matchSegments(segments(glob), segments(p))
}

func segments(p string) []string { return strings.Split(strings.Trim(p, "/"), "/") }

// onlyStars leaves * as the one special character of a path.Match pattern.
var onlyStars = strings.NewReplacer(`\`, `\\`, "[", `\[`, "?", `\?`)

// matchSegments reads * as anything within a segment, and a last ** as whatever is left.
func matchSegments(glob, have []string) bool {
	for i, pattern := range glob {
		if pattern == "**" {
			return i == len(glob)-1
		}
		if i >= len(have) {
			return false
		}
		if ok, _ := path.Match(onlyStars.Replace(pattern), have[i]); !ok {
			return false
		}
	}
	return len(glob) == len(have)
}

// Valid reports whether ** stands, if at all, only as the glob's whole last segment.
func Valid(glob string) bool {
	parts := segments(glob)
	if parts[len(parts)-1] == "**" {
		parts = parts[:len(parts)-1]
	}
	return glob != "" && !strings.Contains(strings.Join(parts, "/"), "**")
}
