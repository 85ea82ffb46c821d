package evidence

import (
	"bytes"
	"net/url"
	"strings"
)

// Query returns the request's query parameters.
func (e *Exchange) Query() url.Values { return ParseQuery(e.URL.RawQuery) }

// ParseQuery reads a query or a form. Unlike url.ParseQuery it drops no pair: one with a
// semicolon or a stray % was sent all the same.
func ParseQuery(text string) url.Values {
	if text == "" {
		return nil
	}
	values := url.Values{}
	for pair := range strings.SplitSeq(text, "&") {
		if name, value, _ := strings.Cut(pair, "="); name != "" {
			values.Add(unescaped(name), unescaped(value))
		}
	}
	return values
}

func unescaped(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// Cookies returns the cookies of a request, however loosely they are written.
func (m *Message) Cookies() url.Values {
	if len(m.Header["Cookie"]) == 0 {
		return nil
	}
	values := url.Values{}
	for pair := range strings.SplitSeq(strings.Join(m.Header["Cookie"], ";"), ";") {
		if name, value, ok := strings.Cut(strings.TrimSpace(pair), "="); ok {
			values.Add(name, strings.Trim(value, `"`))
		}
	}
	return values
}

// WithoutBOM returns a body less its byte order mark, which some services put before JSON.
func WithoutBOM(body []byte) []byte { return bytes.TrimPrefix(body, []byte("\xef\xbb\xbf")) }
