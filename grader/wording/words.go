package wording

import (
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// Noun is a word in the singular and the plural.
type Noun struct{ One, Many string }

// RegularNoun returns a noun whose plural adds an s.
func RegularNoun(word string) Noun { return Noun{word, word + "s"} }

// Count writes "1 finding" or "2,000 findings".
func (n Noun) Count(count int64) string {
	if count == 1 {
		return "1 " + n.One
	}
	return Commas(count) + " " + n.Many
}

// Commas writes a count with its thousands set apart.
func Commas(count int64) string { return humanize.Comma(count) }

// Plural is Count for a word whose plural adds an s.
func Plural[N int | int64](count N, word string) string {
	return RegularNoun(word).Count(int64(count))
}

// Number writes the shortest decimal that reads back as v, with no exponent.
func Number(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

// Timestamp writes a moment the way every sentence and page does.
func Timestamp(t time.Time) string { return t.UTC().Format("Jan 2, 2006 15:04 MST") }

// List joins words as "a, b and c".
func List(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// Clip cuts text to at most limit bytes, on a character boundary, and marks the cut.
func Clip(text string, limit int) string {
	const mark = "…"
	if len(text) <= limit {
		return text
	}
	end := max(limit-len(mark), 0)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + mark
}

// LowerFirst lowers the first letter of a sentence that starts in ASCII.
func LowerFirst(sentence string) string { return strings.ToLower(sentence[:1]) + sentence[1:] }

// ScoreText prints a score, or a dash when no family counts.
func ScoreText(score *float64) string {
	if score == nil {
		return "–"
	}
	return strconv.FormatFloat(*score, 'f', 2, 64)
}

// Numbered names things by their numbers: "shard 2", or "shards 2 and 3". It stops at ten.
func Numbered(word string, numbers []int) string {
	words := make([]string, len(numbers))
	for i, number := range numbers {
		words[i] = strconv.Itoa(number)
	}
	if len(words) != 1 {
		word += "s"
	}
	return word + " " + ListFirst(words, 10)
}

// ListFirst is List for at most limit words, and counts the rest: "a, b and 3 more".
func ListFirst(words []string, limit int) string {
	if more := len(words) - limit; more > 0 {
		words = append(words[:limit:limit], Commas(int64(more))+" more")
	}
	return List(words)
}
