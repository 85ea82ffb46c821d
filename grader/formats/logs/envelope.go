package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// logEnvelope is the JSON in which a runtime or a log service stores what a program wrote.
type logEnvelope struct {
	// Docker and Fluent Bit
	Log    scalar `json:"log"`
	Stream scalar `json:"stream"`
	// Cloud Logging
	TextPayload scalar         `json:"textPayload"`
	JSONPayload jsontext.Value `json:"jsonPayload"`
	HTTPRequest jsontext.Value `json:"httpRequest"`
	// journald
	Journal    journalText `json:"MESSAGE"`
	Identifier scalar      `json:"SYSLOG_IDENTIFIER"`
	PID        scalar      `json:"_PID"`
	// CloudWatch, Vector and Loki
	Message scalar `json:"message"`
	Line    scalar `json:"line"`
	// Azure Monitor
	Properties struct {
		Message   scalar `json:"message"`
		Statement scalar `json:"statement"`
	} `json:"properties"`

	Time      scalar `json:"time"`
	Timestamp scalar `json:"timestamp"`
	Logstash  scalar `json:"@timestamp"`
	// Severity marks a record of a jsonlog, which has a message and a time of its own.
	Severity scalar `json:"error_severity"`
}

// envelopeKeys are without their opening quote, since a search for a common first byte is slow.
var envelopeKeys = []string{`log"`, `Payload"`, `Request"`, `MESSAGE"`, `message"`, `line"`}

// hasEnvelopeKey spares most JSON the decoding.
func hasEnvelopeKey(text string) bool {
	return slices.ContainsFunc(envelopeKeys, func(key string) bool { return strings.Contains(text, key) })
}

// dockerPieceBytes is the length at which Docker cuts a line into pieces.
const dockerPieceBytes = 16 << 10

func decodeLogJSON[Value any](text string) (value Value, ok bool) {
	err := json.Unmarshal([]byte(text), &value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return value, err == nil
}

func (e *logEnvelope) stamp() string { return string(cmp.Or(e.Timestamp, e.Time, e.Logstash)) }

// text is what the envelope holds, or "" if it is none.
func (e *logEnvelope) text() string {
	switch {
	case e.Severity != "":
		return ""
	case e.Properties.Statement != "":
		return string(e.Properties.Message + "\nSTATEMENT:  " + e.Properties.Statement)
	case e.stamp() == "":
		// Any JSON may have a message or a line.
		return string(cmp.Or(e.Log, e.TextPayload, scalar(e.JSONPayload), scalar(e.Journal)))
	}
	return string(cmp.Or(e.Log, e.TextPayload, scalar(e.JSONPayload), scalar(e.Journal), e.Properties.Message, e.Message, e.Line))
}

func (l *logLine) openEnvelope() {
	if l.partial || !strings.HasPrefix(l.message, "{") || !hasEnvelopeKey(l.message) {
		return
	}
	e, ok := decodeLogJSON[logEnvelope](l.message)
	text := e.text()
	if !ok || text == "" {
		return
	}
	l.stamp, l.stream, l.cloud = e.stamp(), string(e.Stream), e.TextPayload != "" || len(e.JSONPayload) > 0
	l.Unterminated = false // the JSON is whole
	l.partial = e.Stream != "" && len(e.Log) >= dockerPieceBytes && len(e.Log) < dockerPieceBytes+8 && !strings.HasSuffix(text, "\n")
	l.message = text
	if !l.partial {
		l.message = strings.TrimRight(text, "\r\n")
	}
	if e.Journal != "" {
		l.setProcess(string(e.Identifier), string(e.PID))
	}
}

// scalar is a JSON string or number as text. Any other value leaves it empty.
type scalar string

// UnmarshalJSONFrom takes any value.
func (s *scalar) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if kind := dec.PeekKind(); kind != '"' && kind != '0' {
		return dec.SkipValue()
	}
	token, err := dec.ReadToken()
	if err == nil {
		*s = scalar(token.String())
	}
	return err
}

// journalText is a field of journalctl's JSON, which writes text that is not printable as a list of bytes.
type journalText scalar

// UnmarshalJSONFrom takes either form.
func (t *journalText) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		return (*scalar)(t).UnmarshalJSONFrom(dec)
	}
	type octet uint8 // a list of plain bytes would be read as base64
	var octets []octet
	err := json.UnmarshalDecode(dec, &octets)
	*t = journalText(octets)
	return err
}
