package security

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/evidence"
)

// value is a piece of text in a body, with the keys that lead to it. It is valid during a visit.
type value struct {
	text   string
	number bool
	// keys has an entry for each level, and listItem for that of a list.
	keys []string
}

const listItem = "[*]"

// maxParsedItems bounds what a parser holds at once: a form's fields, a tag's attributes or open elements.
// Past it a body is searched as plain text.
const maxParsedItems = 100_000

// name returns the value's own key, or that of the object so many levels up.
func (v *value) name(up int) string {
	for _, key := range slices.Backward(v.keys) {
		if key == listItem {
			continue
		}
		up--
		if up < 0 {
			return key
		}
	}
	return ""
}

func (v *value) path() string {
	const deepest = 30
	path := "$"
	for _, key := range v.keys[:min(len(v.keys), deepest)] {
		if key != listItem {
			key = "." + stableName(key)
		}
		path += key
	}
	return path
}

// eachValue visits the values of a JSON, XML or form body. Other text, and what is left of a
// broken document, is one value with no key. Media and program code have none.
func eachValue(m *evidence.Message, visit func(*value)) {
	kind, _, _ := strings.Cut(strings.ToLower(m.Header.Get("Content-Type")), ";")
	body := bytes.TrimSpace(evidence.WithoutBOM(m.Body))
	if len(body) == 0 || isAsset(kind) {
		return
	}
	switch {
	case body[0] == '{' || body[0] == '[':
		body = body[eachInJSON(body, visit):]
	case body[0] == '<' && strings.Contains(kind, "xml") && !strings.Contains(kind, "html"):
		body = body[eachInXML(body, visit):]
	case strings.Contains(kind, "urlencoded") && bytes.Count(body, []byte("&")) < maxParsedItems:
		form := evidence.ParseQuery(string(body))
		for _, name := range slices.Sorted(maps.Keys(form)) {
			for _, text := range form[name] {
				visit(&value{text: text, keys: []string{name}})
			}
		}
		return
	}
	if len(body) > 0 {
		visit(&value{text: string(body)})
	}
}

func isAsset(kind string) bool {
	group, name, _ := strings.Cut(strings.TrimSpace(kind), "/")
	return slices.Contains([]string{"image", "audio", "video", "font"}, group) ||
		slices.Contains([]string{"javascript", "x-javascript", "css", "wasm", "pdf", "zip", "gzip"}, name)
}

// eachInJSON returns how far the body was JSON. It takes any number of documents.
func eachInJSON(body []byte, visit func(*value)) (read int64) {
	d := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	whole, v := string(body), &value{keys: make([]string, 0, 8)}
	for {
		read = d.InputOffset()
		kind := d.PeekKind()
		if kind != '"' && kind != '0' {
			if _, err := d.ReadToken(); err != nil {
				return read
			}
			if kind == '{' || kind == '[' {
				v.keys = append(v.keys, listItem)
			}
			v.keys = v.keys[:d.StackDepth()]
			continue
		}
		raw, err := d.ReadValue()
		if err != nil {
			return read
		}
		end := int(d.InputOffset())
		v.text, v.number = whole[end-len(raw):end], kind == '0'
		if !v.number {
			v.text = unquoted(v.text)
		}
		if within, count := d.StackIndex(len(v.keys)); within == '{' && count%2 == 1 {
			v.keys[len(v.keys)-1] = v.text
		} else {
			visit(v)
		}
	}
}

func unquoted(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	plain, _ := jsontext.AppendUnquote(nil, quoted) // invalid UTF-8 is replaced
	return string(plain)
}

// eachInXML returns how far the body was XML.
func eachInXML(body []byte, visit func(*value)) (read int64) {
	d := xml.NewDecoder(bytes.NewReader(body))
	// What is looked for is ASCII, in whatever encoding.
	d.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	var keys []string
	for {
		read = d.InputOffset()
		if len(keys) > maxParsedItems || startsOversizedTag(body[read:]) {
			return read
		}
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return int64(len(body))
		} else if err != nil {
			return read
		}
		switch token := token.(type) {
		case xml.StartElement:
			keys = append(keys, token.Name.Local)
			for _, attribute := range token.Attr {
				visit(&value{text: attribute.Value, keys: append(keys, attribute.Name.Local)})
			}
		case xml.EndElement:
			keys = keys[:len(keys)-1]
		case xml.CharData:
			visit(&value{text: string(bytes.TrimSpace(token)), keys: keys})
		case xml.Comment:
			visit(&value{text: string(token), keys: keys})
		}
	}
}

// startsOversizedTag rests on a tag holding no "<". It may count signs in the text after the tag too.
func startsOversizedTag(text []byte) bool {
	if len(text) < maxParsedItems || text[0] != '<' || text[1] == '!' {
		return false
	}
	tag, _, _ := bytes.Cut(text[1:], []byte("<"))
	return bytes.Count(tag, []byte("=")) > maxParsedItems
}
