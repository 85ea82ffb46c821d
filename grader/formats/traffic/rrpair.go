package traffic

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

// rrPair is one request and its response, as proxymock writes it.
type rrPair struct {
	MsgType   string  `json:"msgType"`
	Time      string  `json:"ts"`
	Protocol  string  `json:"l7protocol"`
	Millis    float64 `json:"duration"`
	UUID      string  `json:"uuid"`
	Direction string  `json:"direction"`
	Status    string  `json:"status"`
	Tags      struct {
		Match     string `json:"match"`
		Reference string `json:"refUuid"`
	} `json:"tags"`
	HTTP struct {
		Request  rrMessage `json:"req"`
		Response rrMessage `json:"res"`
	} `json:"http"`
	Postgres struct {
		Request struct {
			Query   rrQuery `json:"query"`
			Execute struct {
				Bind struct {
					Parse rrQuery `json:"parseRequest"`
				} `json:"bindRequest"`
			} `json:"execute"`
		} `json:"request"`
	} `json:"postgres"`
}

type rrQuery struct {
	SQL string `json:"query"`
}

type rrMessage struct {
	Method      string      `json:"method"`
	Host        string      `json:"host"`
	Path        string      `json:"url"`
	URI         string      `json:"uri"`
	Query       url.Values  `json:"queryParams"`
	Status      int         `json:"statusCode"`
	ContentType string      `json:"contentType"`
	Header      http.Header `json:"headers"`
	Body        []byte      `json:"bodyBase64"`
	BodyText    string      `json:"bodyString"`
}

const rrPairType = "rrpair"

var rrPairMark = regexp.MustCompile(`"msgType"\s*:\s*"rrpair"`)

// IsRRPairJSON recognizes proxymock pairs in JSON.
func IsRRPairJSON(head *scan.Head) bool {
	return head.JSONKey == "msgType" && (rrPairMark.Match(head.Text) || !bytes.Contains(head.Text, []byte(`"msgType"`)))
}

// rrPairSender turns the pairs of one file into facts.
type rrPairSender struct {
	sink        *evidence.Sink
	limits      scan.Limits
	unsupported map[string]bool
}

func newRRPairSender(f *scan.Source, sink *evidence.Sink) *rrPairSender {
	return &rrPairSender{sink, f.Limits, map[string]bool{}}
}

// ReadRRPairJSON sends an exchange, a statement or a mocked call for each pair.
func ReadRRPairJSON(f *scan.Source, sink *evidence.Sink) error {
	return scan.EachRecord(f, newRRPairSender(f, sink).send)
}

func (s *rrPairSender) send(p *rrPair) error {
	if p.MsgType != rrPairType {
		return errors.New("the record's msgType is not rrpair")
	}
	if p.Direction != "IN" && p.Direction != "OUT" {
		return errors.New("the pair's direction must be IN or OUT")
	}
	mock, err := p.mockOutcome()
	if err != nil {
		return err
	}
	switch protocol := strings.ToLower(p.Protocol); {
	case protocol == "http" || protocol == "https":
		e, err := p.exchange(s.limits)
		if err != nil {
			return err
		}
		e.Mock = mock
		return s.sink.Exchanges.Send(e)
	case protocol == "postgres" && p.Direction == "OUT":
		return s.sendStatement(p, mock)
	case protocol == "":
		return errors.New("the pair has no l7protocol")
	}
	return s.sendUnsupported(p, mock)
}

// sendUnsupported refuses a call to the service, which may have failed. What a dependency answers is never graded.
func (s *rrPairSender) sendUnsupported(p *rrPair, mock evidence.MockOutcome) error {
	protocol := wording.Clip(strings.ToLower(p.Protocol), 40)
	switch {
	case p.Direction == "IN":
		return errors.New("an inbound " + protocol + " pair cannot be judged, and may have failed; give only the HTTP pairs, and test the others with a runner that writes JUnit XML")
	case mock != "":
		return s.sink.MockedCalls.Send(evidence.MockedCall{Protocol: protocol, Mock: mock})
	case s.unsupported[protocol] || len(s.unsupported) == 10:
		return nil
	}
	s.unsupported[protocol] = true
	return s.sink.Notices.Send("The protocol " + protocol + " is unsupported, so its outbound pairs count only if a mock server saw them.")
}

// sendStatement passes over Parse, Bind and Describe, which repeat the SQL of their Execute, unless no
// mock answered them: then no Execute may follow.
func (s *rrPairSender) sendStatement(p *rrPair, mock evidence.MockOutcome) error {
	request := &p.Postgres.Request
	statement := evidence.Statement{SQL: cmp.Or(request.Query.SQL, request.Execute.Bind.Parse.SQL), Mock: mock}
	if statement.SQL == "" && (mock == "" || mock == evidence.MockMatched) {
		return nil
	}
	if statement.SQL == "" {
		return s.sink.MockedCalls.Send(evidence.MockedCall{Protocol: "postgres", Mock: mock})
	}
	if !strings.EqualFold(p.Status, "OK") {
		statement.Error = p.Status
	}
	return s.sink.Statements.Send(statement)
}

func (p *rrPair) mockOutcome() (evidence.MockOutcome, error) {
	if p.Direction == "IN" {
		return "", nil
	}
	switch strings.ToUpper(p.Tags.Match) {
	case "":
		return "", nil
	case "HIT", "MATCH":
		return evidence.MockMatched, nil
	case "MISS", "NO_MATCH":
		return evidence.MockMissed, nil
	case "PASSTHROUGH":
		return evidence.MockPassthrough, nil
	}
	return "", errors.New("the tag match must be HIT, MATCH, MISS, NO_MATCH or PASSTHROUGH")
}

func (p *rrPair) exchange(l scan.Limits) (*evidence.Exchange, error) {
	request, response := &p.HTTP.Request, &p.HTTP.Response
	target, err := request.target(strings.ToLower(p.Protocol))
	if err != nil {
		return nil, err
	}
	e := &evidence.Exchange{
		ID: pairID(p.UUID), RecordedID: pairID(p.Tags.Reference), Outbound: p.Direction == "OUT",
		Millis: max(p.Millis, 0), Method: strings.ToUpper(request.Method), URL: target, Status: response.Status,
	}
	if e.Start, err = parseStart(p.Time); err != nil {
		return nil, errors.New("ts " + err.Error())
	}
	if e.Request, err = request.message(l); err != nil {
		return nil, err
	}
	if e.Response, err = response.message(l); err != nil {
		return nil, err
	}
	e.Request.Body = asForm(&e.Request)
	if e.Bodiless() {
		e.Response.Body, e.Response.BodyKnown = nil, e.Answered()
	}
	return e, checkExchange(e)
}

func (m *rrMessage) target(scheme string) (*url.URL, error) {
	target, err := parseTarget(cmp.Or(m.URI, m.Path))
	if err != nil {
		return nil, err
	}
	if m.URI == "" && target.RawQuery == "" {
		target.RawQuery = m.Query.Encode()
	}
	target.Host = cmp.Or(target.Host, m.Host)
	if target.Scheme != "https" {
		target.Scheme = scheme
	}
	return target, nil
}

func (m *rrMessage) message(l scan.Limits) (evidence.Message, error) {
	out := evidence.Message{Header: make(http.Header, len(m.Header)), Body: m.Body}
	for _, name := range slices.Sorted(maps.Keys(m.Header)) {
		for _, value := range m.Header[name] {
			out.Header.Add(name, value)
		}
	}
	if m.ContentType != "" && out.Header["Content-Type"] == nil {
		out.Header.Set("Content-Type", m.ContentType)
	}
	if len(out.Body) == 0 {
		out.Body = []byte(m.BodyText)
	}
	// Some writers keep neither headers nor bodies in the JSON.
	out.BodyKnown = len(out.Body) > 0 || m.Header != nil && !announcesBody(out.Header)
	if out.Header.Get("Content-Encoding") != "gzip" {
		return out, nil
	}
	l.FileBytes = l.TokenBytes
	plain, err := scan.Decompressed(bytes.NewReader(out.Body), l)
	if err == nil {
		out.Body, err = io.ReadAll(plain)
	}
	return out, err
}

// pairID gives the dashed and the base64 form of an id the same text, and anything else none.
func pairID(id string) string {
	const idBytes = 16
	if raw, err := base64.StdEncoding.DecodeString(id); err == nil && len(raw) == idBytes {
		return hex.EncodeToString(raw)
	}
	if raw, err := hex.DecodeString(strings.ReplaceAll(id, "-", "")); err == nil && len(raw) == idBytes {
		return hex.EncodeToString(raw)
	}
	return ""
}
