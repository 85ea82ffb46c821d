package har

import (
	"encoding/hex"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/compare/stubs"
	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/traffic"
	"shipgrade/grader/mask"
	"shipgrade/grader/security"
	"shipgrade/grader/sqlshape"
)

// maxHeld is how many statements wait for the end of a call at most.
const maxHeld = 10_000

// WriteSQL adds a statement, which it keeps and does not change. It is written with the next inbound
// call, whose credentials it may hold, or else by Flush or Close.
func (w *Writer) WriteSQL(c *evidence.SQLCall) error {
	w.holding.Lock()
	w.held = append(w.held, c)
	full := len(w.held) >= maxHeld
	w.holding.Unlock()
	if full {
		return w.Flush(time.Now())
	}
	return nil
}

// Flush writes the statements that began by some time.
func (w *Writer) Flush(by time.Time) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	entries, err := w.heldEntries(by, nil)
	if err != nil || entries == nil {
		return err
	}
	return w.append(entries)
}

// Expect learns the credentials of a request that is still under way, since its statements may be written before it.
func (w *Writer) Expect(request *evidence.Exchange) {
	if w.secrets == nil {
		return
	}
	own := secretsOf(request)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.learn(own)
}

// heldEntries takes the statements that began by some time, and returns their entries. Own holds the
// credentials of the call that they are written with.
func (w *Writer) heldEntries(by time.Time, own []security.Secret) (entries [][]byte, err error) {
	var due []*evidence.SQLCall
	w.holding.Lock()
	w.held = slices.DeleteFunc(w.held, func(c *evidence.SQLCall) bool {
		if !c.Start.After(by) {
			due = append(due, c)
		}
		return !c.Start.After(by)
	})
	w.holding.Unlock()
	for _, c := range due {
		call := *c
		if w.secrets != nil {
			given := passwordsIn(call.SQL)
			w.learn(given)
			w.secrets.statement(&call, slices.Concat(given, own))
		}
		line, err := marshalSQL(&call)
		if err != nil {
			return nil, err
		}
		entries = append(entries, line)
	}
	w.hasSQL = w.hasSQL || entries != nil
	return entries, nil
}

// marshalSQL writes a statement as a call to postgres://NAME/ with the SQL as its body, so that any reader of HAR can list it.
func marshalSQL(c *evidence.SQLCall) ([]byte, error) {
	e := &evidence.Exchange{
		Outbound: true, Dependency: c.Dependency, Port: c.Port, Replay: c.Replay, Mock: c.Mock, Nearest: c.Nearest, Fault: c.Fault,
		Start: c.Start, Millis: c.Millis, Method: "QUERY", Status: http.StatusOK,
		Request: evidence.Message{Body: []byte(c.SQL), BodyKnown: true}, Response: evidence.Message{BodyKnown: true},
	}
	if c.Unanswered {
		e.Status = 0
	} else if c.Failure != nil {
		e.Status = http.StatusBadRequest
	}
	entry := newHAREntry(e, "postgres://"+url.PathEscape(c.Dependency)+"/")
	if entry.Request.PostData != nil {
		entry.Request.PostData.MimeType = "application/sql"
	}
	entry.Postgres = &traffic.HARPostgres{Cause: c.TraceID, SQLDetail: c.SQLDetail}
	line, err := json.Marshal(entry, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if len(line) > maxEntry && c.Unsupported == "" {
		c.SQL, c.Parameters, c.Results, c.Failure, c.Unsupported = sqlshape.Of(c.SQL[:min(len(c.SQL), 1000)]), nil, nil, nil, "an entry of over 60 MiB"
		return marshalSQL(c)
	}
	return line, err
}

// givesPassword is the end of what stands before the password of a role or of a user mapping.
var givesPassword = regexp.MustCompile(`(?i)\bpassword\s+(?:e?'|\$\w*\$)$`)

// passwordsIn returns the database's own passwords that a statement sets.
func passwordsIn(sql string) (found []security.Secret) {
	if !strings.Contains(strings.ToLower(sql), "password") {
		return nil
	}
	_, values := sqlshape.Split(sql)
	for _, v := range values {
		if v.Text != "" && !evidence.HasPlaceholder(v.Text) && givesPassword.MatchString(sql[max(0, v.Start-100):v.Start]) {
			found = append(found, security.Secret{Key: "database_password", Value: v.Text, Sent: true})
		}
	}
	return found
}

// member finds a text in an array or in JSON: in quotes, with its key if it has one, or else bare.
var member = regexp.MustCompile(`(?:"((?:[^"\\]|\\.)*)"\s*:\s*)?"((?:[^"\\]|\\.)*)"(\s*:)?|([^{}\[\],"\s]+)`)

// wholeValues replaces a value that is a secret, as text or as bytea, or those of its members that are.
func (c *redactor) wholeValues(text, column string, isSecret func(text, column string) bool) string {
	if isSecret(text, column) {
		return c.placeholders[text]
	}
	for _, prefix := range []string{`\x`, evidence.RawSQLValue} {
		if digits, isHex := strings.CutPrefix(text, prefix); isHex {
			if plain, err := hex.DecodeString(digits); err == nil && isSecret(string(plain), column) {
				return prefix + c.placeholders[string(plain)]
			}
		}
	}
	if !c.hasPlain || !evidence.IsSQLContainer(text) {
		return text
	}
	var out strings.Builder
	copied, isJSON := 0, jsontext.Value(text).IsValid()
	for _, at := range member.FindAllStringSubmatchIndex(text, -1) {
		start, end, name := max(at[4], at[8]), max(at[5], at[9]), column
		if at[2] >= 0 && namesSecret(text[at[2]:at[3]]) {
			name = text[at[2]:at[3]]
		}
		isKeyOrNumber := at[6] >= 0 || isJSON && at[8] >= 0
		if value := fromJSON(text[start:end]); !isKeyOrNumber && isSecret(value, name) {
			out.WriteString(text[copied:start] + c.placeholders[value])
			copied = end
		}
	}
	return out.String() + text[copied:]
}

func namesSecret(column string) bool { return mask.SecretName(column) || mask.MayBePassword(column) }

// asLiteral returns a text as it is written after some SQL that ends with its opening quote.
func asLiteral(text, before string) string {
	if strings.HasSuffix(before, "$") {
		return text
	}
	if strings.HasSuffix(before, "E'") || strings.HasSuffix(before, "e'") {
		text = strings.ReplaceAll(text, `\`, `\\`)
	}
	return strings.ReplaceAll(text, "'", "''")
}

// statement replaces the credentials in a statement. One that is not distinctive is replaced as a whole
// value or member: in the call that it is from, in a statement that names a secret, or in a column that does.
func (c *redactor) statement(call *evidence.SQLCall, own []security.Secret) {
	if len(c.placeholders) == 0 {
		return
	}
	outline, values := sqlshape.Split(call.SQL)
	isSecret := func(text, column string) bool {
		return c.placeholders[text] != "" && (distinctive(text) || slices.ContainsFunc(own, func(s security.Secret) bool { return s.Value == text }) ||
			column == "" && stubs.NamesSecret(outline) || namesSecret(column))
	}
	var sql strings.Builder
	copied := 0
	for _, v := range values {
		if text := c.wholeValues(v.Text, "", isSecret); v.Quoted && text != v.Text {
			sql.WriteString(call.SQL[copied:v.Start] + asLiteral(text, call.SQL[:v.Start]))
			copied = v.End
		}
	}
	call.SQL = c.text(sql.String()+call.SQL[copied:], nil)
	call.SQLDetail = call.MapTexts(func(text string, in evidence.SQLColumn, _ []evidence.SQLValue) string {
		return c.text(c.wholeValues(text, in.Name, isSecret), own)
	})
	// An error quotes the values that it is about.
	for name, text := range call.Failure {
		for _, s := range own {
			if name == "detail" || name == "message" || name == "where" {
				text = regexp.MustCompile(`([("']|, )`+regexp.QuoteMeta(strings.ToValidUTF8(s.Value, "?"))+`([)"',])`).ReplaceAllString(text, "${1}"+c.placeholders[s.Value]+"${2}")
			}
		}
		call.Failure[name] = text
	}
}
