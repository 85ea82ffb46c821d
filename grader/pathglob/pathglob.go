package pathglob

import "strings"

// Match holds a glob that starts with a slash to paths that do, so that "/*" cannot take in
// every test suite. Only "**" takes in a finding with no endpoint.
func Match(glob, p string) bool {
	if strings.HasPrefix(glob, "/") && !strings.HasPrefix(p, "/") || p == "" && glob != "**" {
		return false
	}
	return matchSegments(strings.Trim(glob, "/"), strings.Trim(p, "/"))
}

func segments(p string) []string { return strings.Split(strings.Trim(p, "/"), "/") }

// matchSegments reads a last ** as whatever is left.
func matchSegments(glob, have string) bool {
	for moreGlob, moreHave := true, true; moreGlob || moreHave; {
		if moreGlob && glob == "**" {
			return true
		} else if moreGlob != moreHave {
			return false
		}
		var pattern, segment string
		pattern, glob, moreGlob = strings.Cut(glob, "/")
		segment, have, moreHave = strings.Cut(have, "/")
		if pattern == "**" || !matchSegment(pattern, segment) {
			return false
		}
	}
	return true
}

// matchSegment reads * as any text, and has no other special character.
func matchSegment(pattern, segment string) bool {
	text, pattern, starred := strings.Cut(pattern, "*")
	if !starred {
		return text == segment
	}
	segment, found := strings.CutPrefix(segment, text)
	for found {
		if text, pattern, starred = strings.Cut(pattern, "*"); !starred {
			return strings.HasSuffix(segment, text)
		}
		_, segment, found = strings.Cut(segment, text)
	}
	return false
}

// Valid reports whether ** stands, if at all, only as the glob's whole last segment.
func Valid(glob string) bool {
	parts := segments(glob)
	if parts[len(parts)-1] == "**" {
		parts = parts[:len(parts)-1]
	}
	return glob != "" && !strings.Contains(strings.Join(parts, "/"), "**")
}
