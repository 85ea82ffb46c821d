package compare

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

const (
	empty kind = iota
	null
	boolean
	number
	text
	object
	list
	// document is a body that is neither JSON nor a form, and digested one that was not kept.
	document
	digested
)

func (k kind) String() string {
	return [...]string{"no body", "null", "a boolean", "a number", "a string", "an object", "a list", "text", "binary data"}[k]
}

// value is a body, or a part of one.
type value struct {
	kind kind
	// key is its name in the object that holds it.
	key string
	// text is a scalar's value. Equal numbers have the same text.
	text  string
	items []value
}

func (v *value) has(key string) bool {
	return slices.ContainsFunc(v.items, func(member value) bool { return member.key == key })
}

// parse reads a body as textOrDigest gave it. It tells JSON by its content, since services mislabel it.
func parse(body, contentType string) value {
	if digest, ok := strings.CutPrefix(body, digestMark); ok {
		return value{kind: digested, text: digest}
	}
	if body == "" {
		return value{}
	}
	p := parser{jsontext.NewDecoder(bytes.NewBufferString(body), jsontext.AllowDuplicateNames(true)), body}
	if v, err := p.next(); err == nil && strings.Trim(body[p.decoder.InputOffset():], " \t\r\n") == "" {
		return v
	}
	if strings.Contains(contentType, "x-www-form-urlencoded") {
		return parseForm(body)
	}
	return value{kind: document, text: body}
}

// parser reads JSON into values whose texts share the memory of the body.
type parser struct {
	decoder *jsontext.Decoder
	body    string
}

func (p *parser) next() (value, error) {
	switch p.decoder.PeekKind() {
	case '{':
		return p.container(object, '}')
	case '[':
		return p.container(list, ']')
	}
	raw, err := p.decoder.ReadValue()
	if err != nil {
		return value{}, err
	}
	end := int(p.decoder.InputOffset())
	literal := p.body[end-len(raw) : end]
	switch raw.Kind() {
	case 'n':
		return value{kind: null, text: literal}, nil
	case '0':
		return value{kind: number, text: plainNumber(literal)}, nil
	case '"':
		if !strings.Contains(literal, `\`) {
			return value{kind: text, text: literal[1 : len(literal)-1]}, nil
		}
		unquoted, err := jsontext.AppendUnquote(nil, raw)
		return value{kind: text, text: string(unquoted)}, err
	}
	return value{kind: boolean, text: literal}, nil
}

func (p *parser) container(k kind, end jsontext.Kind) (value, error) {
	_, err := p.decoder.ReadToken()
	v := value{kind: k}
	for err == nil && p.decoder.PeekKind() != end {
		var name, item value
		if k == object {
			name, err = p.next()
		}
		if err == nil {
			item, err = p.next()
			item.key = name.text
			v.items = append(v.items, item)
		}
	}
	if err != nil {
		return value{}, err
	}
	_, err = p.decoder.ReadToken()
	return v, err
}

// parseForm reads a form or a query as an object. A repeated name gives a list.
func parseForm(encoded string) value {
	form, at := value{kind: object}, map[string]int{}
	for field := range strings.SplitSeq(encoded, "&") {
		if field == "" {
			continue
		}
		name, given, _ := strings.Cut(field, "=")
		item := value{kind: text, key: unescaped(name, url.QueryUnescape), text: unescaped(given, url.QueryUnescape)}
		i, repeated := at[item.key]
		switch {
		case !repeated:
			at[item.key], form.items = len(form.items), append(form.items, item)
		case form.items[i].kind == list:
			form.items[i].items = append(form.items[i].items, item)
		default:
			form.items[i] = value{kind: list, key: item.key, items: []value{form.items[i], item}}
		}
	}
	return form
}

func unescaped(s string, unescape func(string) (string, error)) string {
	if plain, err := unescape(s); err == nil {
		return plain
	}
	return s
}

// plainNumber writes a JSON number in one way, with every digit kept: 1.50, 15e-1 and 1.5 agree,
// and two integers that are the same float64 do not.
func plainNumber(literal string) string {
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
	// digestMark starts what stands for such a body, or a binary one. No text starts with it.
	digestMark = "\xff"
)

// fitsInMemory reports whether a body may be taken apart. It counts values by what parts or opens them.
func fitsInMemory(body []byte) bool {
	if len(body) <= maxBodyValues {
		return true
	}
	count := func(mark string) int { return bytes.Count(body, []byte(mark)) }
	return len(body) <= maxBodyBytes && count(",")+count("[")+count("&") <= maxBodyValues
}

func textOrDigest(body []byte) []byte {
	if fitsInMemory(body) && utf8.Valid(body) {
		return evidence.WithoutBOM(body)
	}
	return fmt.Appendf(nil, "%s%d bytes with SHA-256 %x", digestMark, len(body), sha256.Sum256(body))
}
