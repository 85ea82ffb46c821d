package payload

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"shipgrade/grader/evidence"

	"github.com/go-json-experiment/json/jsontext"
)

type kind byte

// The kinds.
const (
	Empty kind = iota
	null
	boolean
	Number
	Text
	Object
	List
	// Document is a body that is neither JSON nor a form, and digested one that was not kept.
	Document
	Digested
)

func (k kind) String() string {
	return [...]string{"no body", "null", "a boolean", "a number", "a string", "an object", "a list", "text", "binary data"}[k]
}

// Value is a body, or a part of one.
type Value struct {
	Kind kind
	// Key is its name in the object that holds it.
	Key string
	// Text is a scalar's value. Equal numbers have the same text.
	Text  string
	Items []Value
}

func (v *Value) has(key string) bool {
	return slices.ContainsFunc(v.Items, func(member Value) bool { return member.Key == key })
}

// member returns the zero Value for a key that v lacks.
func (v *Value) member(key string) Value {
	if i := slices.IndexFunc(v.Items, func(member Value) bool { return member.Key == key }); i >= 0 {
		return v.Items[i]
	}
	return Value{}
}

// Parse reads a body as TextOrDigest gave it. It tells JSON by its content, since services mislabel it.
func Parse(body, contentType string) Value {
	if digest, ok := strings.CutPrefix(body, DigestMark); ok {
		return Value{Kind: Digested, Text: digest}
	}
	if body == "" {
		return Value{}
	}
	if jsontext.Value(body).IsValid(jsontext.AllowDuplicateNames(true)) {
		return splitJSON(body)
	}
	if strings.Contains(contentType, "x-www-form-urlencoded") {
		return parseForm(body)
	}
	return Value{Kind: Document, Text: body}
}

// splitJSON takes valid JSON apart, into values whose texts share its memory. It checks nothing.
func splitJSON(rest string) Value {
	// open holds each container that has not ended, followed by its items so far; starts holds their places in it.
	open, starts, key := make([]Value, 0, 32), make([]int, 0, 8), ""
	for {
		v, length := Value{Key: key}, 1
		switch rest[0] {
		case ' ', '\t', '\r', '\n', ',', ':':
			rest = rest[1:]
			continue
		case '{', '[':
			v.Kind = List
			if rest[0] == '{' {
				v.Kind = Object
			}
			open, starts, key, rest = append(open, v), append(starts, len(open)), "", rest[1:]
			continue
		case '}', ']':
			start := starts[len(starts)-1]
			v = open[start]
			v.Items, open, starts = append(v.Items, open[start+1:]...), open[:start], starts[:len(starts)-1]
		case '"':
			v.Kind = Text
			v.Text, length = quotedText(rest)
			if isKey(rest[length:]) {
				key, rest = v.Text, rest[length:]
				continue
			}
		default:
			v.Kind, v.Text, length = literal(rest)
		}
		if len(starts) == 0 {
			return v
		}
		open, key, rest = append(open, v), "", rest[length:]
	}
}

// quotedText reads the string with which valid JSON goes on.
func quotedText(rest string) (text string, length int) {
	length = strings.IndexByte(rest[1:], '"') + 2
	if text = rest[1 : length-1]; strings.IndexByte(text, '\\') < 0 {
		return text, length
	}
	for length = 1; rest[length] != '"'; length++ {
		if rest[length] == '\\' {
			length++
		}
	}
	plain, _ := jsontext.AppendUnquote(nil, rest[:length+1]) // it is valid
	return string(plain), length + 1
}

// isKey tells from what follows a string whether it is the name of a member.
func isKey(after string) bool {
	next := PrefixLength(after, func(c byte) bool { return c <= ' ' })
	return next < len(after) && after[next] == ':'
}

// literal reads the number, boolean or null with which valid JSON goes on.
func literal(rest string) (k kind, text string, length int) {
	length = PrefixLength(rest, func(c byte) bool { return c > ' ' && c != ',' && c != '}' && c != ']' })
	text = rest[:length]
	switch rest[0] {
	case 'n':
		return null, text, length
	case 't', 'f':
		return boolean, text, length
	}
	return Number, PlainNumber(text), length
}

// parseForm reads a form or a query as an object. A repeated name gives a list.
func parseForm(encoded string) Value {
	form, at := Value{Kind: Object}, map[string]int{}
	for field := range strings.SplitSeq(encoded, "&") {
		if field == "" {
			continue
		}
		name, given, _ := strings.Cut(field, "=")
		item := Value{Kind: Text, Key: Unescaped(name, url.QueryUnescape), Text: Unescaped(given, url.QueryUnescape)}
		i, repeated := at[item.Key]
		switch {
		case !repeated:
			at[item.Key], form.Items = len(form.Items), append(form.Items, item)
		case form.Items[i].Kind == List:
			form.Items[i].Items = append(form.Items[i].Items, item)
		default:
			form.Items[i] = Value{Kind: List, Key: item.Key, Items: []Value{form.Items[i], item}}
		}
	}
	return form
}

// Unescaped returns s as it is if it cannot be unescaped.
func Unescaped(s string, unescape func(string) (string, error)) string {
	if plain, err := unescape(s); err == nil {
		return plain
	}
	return s
}

// PlainNumber writes a JSON number in one way, with every digit kept: 1.50, 15e-1 and 1.5 agree,
// and two integers that are the same float64 do not.
func PlainNumber(literal string) string {
	if last := literal[len(literal)-1]; !strings.ContainsAny(literal, "eE") && (last != '0' || !strings.Contains(literal, ".") && literal != "-0") {
		return literal
	}
	unsigned := strings.TrimPrefix(literal, "-")
	mantissa, power, scaled := strings.Cut(strings.ToLower(unsigned), "e")
	exponent, err := strconv.ParseInt(power, 10, 11)
	if scaled && err != nil {
		return literal
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	point := len(digits) - len(fraction) + int(exponent)
	sign := literal[:len(literal)-len(unsigned)]
	digits = strings.TrimRight(digits, "0")
	switch {
	case digits == "":
		return "0"
	case point >= len(digits):
		return sign + digits + strings.Repeat("0", point-len(digits))
	case point > 0:
		return sign + digits[:point] + "." + digits[point:]
	}
	return sign + "0." + strings.Repeat("0", -point) + digits
}

const (
	// A body past either limit is compared byte for byte, by its digest.
	maxBodyBytes  = 16 << 20
	maxBodyValues = 2_000_000
	// DigestMark starts what stands for such a body, or a binary one. No text starts with it.
	DigestMark = "\xff"
)

// FitsInMemory reports whether a body may be taken apart. It counts values by what parts or opens them.
func FitsInMemory(body []byte) bool {
	if len(body) <= maxBodyValues {
		return true
	}
	count := func(mark string) int { return bytes.Count(body, []byte(mark)) }
	return len(body) <= maxBodyBytes && count(",")+count("[")+count("&") <= maxBodyValues
}

// TextOrDigest returns a body as text or, if it is binary or too large, its digest after DigestMark.
func TextOrDigest(body []byte) []byte {
	if FitsInMemory(body) && utf8.Valid(body) {
		return evidence.WithoutBOM(body)
	}
	return fmt.Appendf(nil, "%s%d bytes with SHA-256 %x", DigestMark, len(body), sha256.Sum256(body))
}
