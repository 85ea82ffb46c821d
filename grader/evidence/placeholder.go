package evidence

import (
	"regexp"
	"strings"
)

const placeholderStart = "{{secret:"

var placeholder = regexp.MustCompile(`\{\{secret:[A-Z0-9_]+\}\}`)

// Placeholder returns what stands in a recording for the credential of this name.
func Placeholder(name string) string { return placeholderStart + name + "}}" }

// HasPlaceholder reports whether a credential was taken out of a text.
func HasPlaceholder(text string) bool {
	return strings.Contains(text, placeholderStart) && placeholder.MatchString(text)
}

// FillPlaceholders replaces each placeholder whose name value knows.
func FillPlaceholders(text string, value func(name string) (string, bool)) string {
	if !strings.Contains(text, placeholderStart) {
		return text
	}
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		if filled, ok := value(found[len(placeholderStart) : len(found)-len("}}")]); ok {
			return filled
		}
		return found
	})
}

// PlaceholderSpans returns where each placeholder in a text starts and ends.
func PlaceholderSpans(text string) [][]int {
	if !strings.Contains(text, placeholderStart) {
		return nil
	}
	return placeholder.FindAllStringIndex(text, -1)
}

// PlaceholderName returns the name of a text that is one placeholder and nothing else.
func PlaceholderName(text string) (name string, ok bool) {
	if !strings.HasPrefix(text, placeholderStart) || placeholder.FindString(text) != text {
		return "", false
	}
	return text[len(placeholderStart) : len(text)-len("}}")], true
}
