package logs

import (
	"slices"
	"strings"
	"time"

	"shipgrade/grader/evidence"
)

var commonMethods = []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"}

// looseRequest finds a request in a line of any layout: a method, and a path. Its status is the
// first number after both that could be one, or else the last before; 0 if there is none.
func looseRequest(text string) (access evidence.Access, found bool) {
	var method, target string
	status := 0
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(" \t\"',;|{}[]", c) }) {
		if _, value, paired := strings.Cut(word, "="); paired && !strings.ContainsAny(word[:len(word)-len(value)], "/?") {
			word = value
		}
		word = strings.TrimPrefix(word, ":")
		number, isNumber := parseStatus(word)
		switch {
		case method == "" && slices.Contains(commonMethods, word):
			method = word
			if _, after, _ := strings.Cut(text, word); strings.Contains(after, " /") {
				target = "" // a path before the method is more likely that of a source file
			}
		case target == "" && (strings.HasPrefix(word, "/") || method != "" && strings.HasPrefix(word, "http") && strings.Contains(word, "://")):
			target = word
		case isNumber && number >= 100 && number < 600:
			status = number
			if method != "" && target != "" {
				return newAccess(time.Time{}, method, target, status), true
			}
		}
	}
	return newAccess(time.Time{}, method, target, status), method != "" && target != ""
}
