package traffic

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

type harEntry struct {
	Started  string         `json:"startedDateTime"`
	Time     *float64       `json:"time"`
	Timings  jsontext.Value `json:"timings"`
	Request  harRequest     `json:"request"`
	Response harResponse    `json:"response"`
	Postgres *HARPostgres   `json:"_postgres"`
	HARMarks
	harEntryExtensions
}

// HARPair is a header, or a field of a query or a form.
type HARPair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type harRequest struct {
	Method   string         `json:"method"`
	URL      string         `json:"url"`
	Headers  []HARPair      `json:"headers"`
	Cookies  jsontext.Value `json:"cookies"`
	BodySize float64        `json:"bodySize"`
	PostData harBody        `json:"postData"`
}

type harResponse struct {
	Status   int       `json:"status"`
	Headers  []HARPair `json:"headers"`
	BodySize *float64  `json:"bodySize"`
	Content  harBody   `json:"content"`
	Version  *anyText  `json:"httpVersion"`
	harResponseExtensions
}

type harBody struct {
	Size     *float64  `json:"size"`
	MimeType string    `json:"mimeType"`
	Text     *string   `json:"text"`
	Encoding string    `json:"encoding"`
	Params   []HARPair `json:"params"`
	LeftOut  bool      `json:"_left_out"`
	// File names the file that holds the body in place of Text.
	File string `json:"_file"`
}

func (b *harBody) attach(from *attachedBodies) error {
	if b.File == "" || b.Text != nil && *b.Text != "" {
		return nil
	}
	body, err := from.load(b.File)
	b.Text, b.Encoding, b.Size = new(string(body)), "", nil
	return err
}

func (h *harEntry) exchange(attached *attachedBodies) (*evidence.Exchange, error) {
	target, err := parseTarget(h.target())
	if err != nil {
		return nil, err
	}
	e := &evidence.Exchange{Method: strings.ToUpper(h.Request.Method), URL: target, Status: max(h.Response.Status, 0), Millis: max(*cmp.Or(h.Time, new(0.0)), 0)}
	h.Request.addCookieHeader()
	if err := cmp.Or(checkExchange(e), checkHeaders(h.Request.Headers), checkHeaders(h.Response.Headers)); err != nil {
		return nil, err
	}
	if e.Start, err = parseStart(h.Started); err != nil {
		return nil, fmt.Errorf("startedDateTime %w", err)
	}
	if err := cmp.Or(h.Request.PostData.attach(attached), h.Response.Content.attach(attached)); err != nil {
		return nil, err
	}
	if e.Request, err = h.Request.message(); err != nil {
		return nil, fmt.Errorf("request.postData.text %w", err)
	}
	if e.Response, err = h.Response.message(e); err != nil {
		return nil, fmt.Errorf("response.content.text %w", err)
	}
	return e, h.apply(e)
}

// addCookieHeader restores the header from the list of cookies, for tools that write only that.
func (r *harRequest) addCookieHeader() {
	var cookies []HARPair
	hasHeader := slices.ContainsFunc(r.Headers, func(p HARPair) bool { return strings.EqualFold(p.Name, "Cookie") })
	if hasHeader || len(r.Cookies) <= len("[]") || json.Unmarshal(r.Cookies, &cookies) != nil || len(cookies) == 0 {
		return
	}
	pairs := make([]string, len(cookies))
	for i, c := range cookies {
		pairs[i] = c.Name + "=" + c.Value
	}
	r.Headers = append(r.Headers, HARPair{"Cookie", strings.Join(pairs, "; ")})
}

func (r *harRequest) message() (evidence.Message, error) {
	m, err := r.PostData.message(r.Headers)
	switch {
	case len(m.Body) > 0, r.PostData.LeftOut:
	case len(r.PostData.Params) > 0 && strings.Contains(r.PostData.MimeType, "urlencoded"):
		form := url.Values{}
		for _, p := range r.PostData.Params {
			form.Add(p.Name, p.Value)
		}
		m.Body, m.BodyKnown = []byte(form.Encode()), true
	default:
		m.BodyKnown = r.BodySize <= 0 && len(r.PostData.Params) == 0 && !announcesBody(m.Header)
	}
	return m, err
}

func (r *harResponse) message(e *evidence.Exchange) (evidence.Message, error) {
	m, err := r.Content.message(r.Headers)
	switch {
	case e.Bodiless():
		// For a 304, browsers put the cached body here.
		m.Body, m.BodyKnown = nil, e.Answered()
	case len(m.Body) > 0, r.Content.LeftOut:
	case r.Content.Text != nil:
		// Some tools blank the text of a body that they leave out.
		m.BodyKnown = r.Content.Size == nil || *r.Content.Size <= 0
	default:
		// Others give a size of 0 for it, so the size alone proves nothing.
		m.BodyKnown = m.Header.Get("Content-Length") == "0" ||
			r.Content.Size != nil && *r.Content.Size == 0 && r.BodySize != nil && *r.BodySize == 0 && !announcesBody(m.Header)
	}
	return m, err
}

func (b *harBody) message(headers []HARPair) (evidence.Message, error) {
	m := evidence.Message{Header: harHeader(headers)}
	if b.Text == nil || *b.Text == "" {
		return m, nil
	}
	if strings.Contains(b.MimeType, "/") && m.Header["Content-Type"] == nil {
		m.Header["Content-Type"] = []string{b.MimeType}
	}
	m.Body, m.BodyKnown = []byte(*b.Text), true
	if strings.EqualFold(b.Encoding, "base64") {
		var err error
		if m.Body, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(*b.Text, "=\r\n")); err != nil {
			return m, errors.New("is not base64, although its encoding says so")
		}
	}
	return m, nil
}

func checkHeaders(pairs []HARPair) error {
	size := 0
	for _, p := range pairs {
		size += len(p.Name) + len(p.Value)
	}
	if size > maxHeadBytes {
		return scan.TooLarge("the list of headers", maxHeadBytes)
	}
	return nil
}

func harHeader(pairs []HARPair) http.Header {
	header := make(http.Header, len(pairs))
	for _, p := range pairs {
		if strings.HasPrefix(p.Name, ":") {
			continue
		}
		// Browsers join the values of a repeated header with line breaks.
		for value := range strings.SplitSeq(p.Value, "\n") {
			header.Add(p.Name, value)
		}
	}
	return header
}
