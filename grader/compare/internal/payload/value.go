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
	p := parser{jsontext.NewDecoder(bytes.NewBufferString(body), jsontext.AllowDuplicateNames(true)), body}
	if v, err := p.next(); err == nil && strings.Trim(body[p.decoder.InputOffset():], " \t\r\n") == "" {
		return v
	}
	if strings.Contains(contentType, "x-www-form-urlencoded") {
		return parseForm(body)
	}
	return Value{Kind: Document, Text: body}
}

// parser reads JSON into values whose texts share the memory of the body.
type parser struct {
	decoder *jsontext.Decoder
	body    string
}

func (p *parser) next() (Value, error) {
	switch p.decoder.PeekKind() {
	case '{':
		return p.container(Object, '}')
	case '[':
		return p.container(List, ']')
	}
	raw, err := p.decoder.ReadValue()
	if err != nil {
		return Value{}, err
	}
	end := int(p.decoder.InputOffset())
	literal := p.body[end-len(raw) : end]
	switch raw.Kind() {
	case 'n':
		return Value{Kind: null, Text: literal}, nil
	case '0':
		return Value{Kind: Number, Text: PlainNumber(literal)}, nil
	case '"':
		if !strings.Contains(literal, `\`) {
			return Value{Kind: Text, Text: literal[1 : len(literal)-1]}, nil
		}
		unquoted, err := jsontext.AppendUnquote(nil, raw)
		return Value{Kind: Text, Text: string(unquoted)}, err
	}
	return Value{Kind: boolean, Text: literal}, nil
}

func (p *parser) container(k kind, end jsontext.Kind) (Value, error) {
	_, err := p.decoder.ReadToken()
	v := Value{Kind: k}
	for err == nil && p.decoder.PeekKind() != end {
		var name, item Value
		if k == Object {
			name, err = p.next()
		}
		if err == nil {
			item, err = p.next()
			item.Key = name.Text
			v.Items = append(v.Items, item)
		}
	}
	if err != nil {
		return Value{}, err
	}
	_, err = p.decoder.ReadToken()
	return v, err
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
