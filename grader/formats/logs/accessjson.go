package logs

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/evidence"
)

// accessField is a part of a request that a JSON line may hold.
type accessField int

const (
	accessMethod accessField = iota + 1
	accessTarget
	// accessRewritten is the path after the server rewrote it, which counts only if the line has no other.
	accessRewritten
	accessRequestLine
	accessStatus
	accessTime
	// accessDate is the day that goes before a time of the clock, or a whole time if the line has no other.
	accessDate
	accessFields
)

// accessKeys holds the keys of Caddy, Traefik and Istio, and the names that nginx formats give
// to its variables, in lower case and without "_", "-" or ".". Those in one of accessGroups count alike.
var accessKeys = map[string]accessField{
	"method": accessMethod, "requestmethod": accessMethod, "httpmethod": accessMethod, "verb": accessMethod,
	"requesturi": accessTarget, "requestpath": accessTarget, "requesturl": accessTarget,
	"uri": accessRewritten, "path": accessRewritten, "url": accessRewritten,
	"request": accessRequestLine, "requestline": accessRequestLine,
	"status": accessStatus, "statuscode": accessStatus, "downstreamstatus": accessStatus, "responsecode": accessStatus,
	"responsestatus": accessStatus, "httpstatus": accessStatus,
	"time": accessTime, "timestamp": accessTime, "@timestamp": accessTime, "ts": accessTime, "msec": accessTime,
	"timeiso8601": accessTime, "timelocal": accessTime, "startutc": accessTime, "starttime": accessTime,
	// Cloudflare, CloudFront and API Gateway
	"clientrequestmethod": accessMethod, "clientrequesturi": accessTarget, "clientrequestpath": accessTarget,
	"edgeresponsestatus": accessStatus, "edgestarttimestamp": accessTime,
	"csmethod": accessMethod, "csuristem": accessTarget, "scstatus": accessStatus, "date": accessDate,
	"requesttime": accessDate,
	// Elastic Common Schema, OpenTelemetry, Kong and LTSV
	"httprequestmethod": accessMethod, "urlpath": accessTarget, "urloriginal": accessTarget, "httptarget": accessTarget,
	"original": accessRewritten, "urlfull": accessRewritten, "httpurl": accessRewritten, "req": accessRequestLine,
	"httpresponsestatuscode": accessStatus, "httpstatuscode": accessStatus, "startedat": accessTime,
}

var accessGroups = map[string]bool{
	"request": true, "httprequest": true, "req": true, "response": true, "res": true, "properties": true, "http": true, "url": true, "attributes": true,
}

// innerGroups are those that count inside one of accessGroups.
var innerGroups = map[string]map[string]bool{"http": {"request": true, "response": true}}

// appendKey appends a key as accessKeys spells it.
func appendKey[Text ~string | ~[]byte](key []byte, written Text) []byte {
	for i := range len(written) {
		switch c := written[i]; {
		case 'A' <= c && c <= 'Z':
			key = append(key, c+'a'-'A')
		case c != '"' && c != '_' && c != '-' && c != '.':
			key = append(key, c)
		}
	}
	return key
}

// jsonLine picks the first value of each accessField out of a line.
type jsonLine struct {
	source  strings.Reader
	decoder jsontext.Decoder
	key     []byte
	values  [accessFields]string
}

func (j *jsonLine) read(text string) bool {
	j.source.Reset(text)
	j.decoder.Reset(&j.source, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	clear(j.values[:])
	if j.object(accessGroups) != nil {
		return false
	}
	_, err := j.decoder.ReadToken()
	return errors.Is(err, io.EOF)
}

func (j *jsonLine) object(groups map[string]bool) error {
	_, err := j.decoder.ReadToken()
	for err == nil && j.decoder.PeekKind() != '}' {
		err = j.member(groups)
	}
	if err == nil {
		_, err = j.decoder.ReadToken()
	}
	return err
}

func (j *jsonLine) member(groups map[string]bool) error {
	quoted, err := j.decoder.ReadValue()
	if err != nil {
		return err
	}
	j.key = appendKey(j.key[:0], quoted)
	field := accessKeys[string(j.key)]
	switch kind := j.decoder.PeekKind(); {
	case kind == '{' && groups[string(j.key)]:
		return j.object(innerGroups[string(j.key)])
	case field == 0 || j.values[field] != "" || kind != '"' && kind != '0':
		return j.decoder.SkipValue()
	}
	token, err := j.decoder.ReadToken()
	if err == nil {
		j.values[field] = token.String()
	}
	return err
}

func (p *accessParser) parseJSON(text string) (evidence.Access, bool) {
	if !p.json.read(text) {
		return evidence.Access{}, false
	}
	return p.fromValues(&p.json.values)
}

var logfmtPair = regexp.MustCompile(`(?:^|\s)([\w@.-]+)=(?:"((?:[^"\\]|\\.)*)"|(\S*))`)

// parseLogfmt reads the same keys as key=value, which Heroku's router writes. It takes only a whole request.
func (p *accessParser) parseLogfmt(text string) (evidence.Access, bool) {
	if !strings.Contains(text, "method=") {
		return evidence.Access{}, false
	}
	var values [accessFields]string
	for _, pair := range logfmtPair.FindAllStringSubmatch(text, -1) {
		field := accessKeys[string(appendKey(nil, pair[1]))]
		values[field] = cmp.Or(values[field], pair[2], pair[3])
	}
	access, ok := p.fromValues(&values)
	return access, ok && access.Method != "" && values[accessStatus] != ""
}

// parseLTSV reads the same keys as key:value between tabs. It takes only a whole request.
func (p *accessParser) parseLTSV(text string) (evidence.Access, bool) {
	if !strings.Contains(text, "\t") || !strings.Contains(text, "status:") {
		return evidence.Access{}, false
	}
	var values [accessFields]string
	for pair := range strings.SplitSeq(text, "\t") {
		key, value, _ := strings.Cut(pair, ":")
		field := accessKeys[string(appendKey(nil, key))]
		values[field] = cmp.Or(values[field], value)
	}
	values[accessTime] = strings.Trim(values[accessTime], "[]")
	access, ok := p.fromValues(&values)
	return access, ok && access.Method != "" && values[accessStatus] != ""
}

func (p *accessParser) fromValues(v *[accessFields]string) (evidence.Access, bool) {
	status, ok := parseStatus(v[accessStatus])
	if !ok {
		return evidence.Access{}, false
	}
	at, line := p.jsonTime(v[accessTime]), v[accessRequestLine]
	if at.IsZero() && v[accessDate] != "" {
		at, _ = p.time(strings.TrimSpace(v[accessDate] + " " + v[accessTime]))
	}
	access := newAccess(at, v[accessMethod], v[accessTarget], status)
	if access.Method == "" && strings.HasPrefix(line, "/") {
		access = newAccess(at, v[accessMethod], line, status)
	}
	if access.Method == "" {
		access = requestAccess(at, line, status)
	}
	if access.Method == "" {
		access = newAccess(at, v[accessMethod], v[accessRewritten], status)
	}
	// Many a JSON line has a time and a status. A request that was no HTTP has a status of 400, or none.
	return access, access.Method != "" || !at.IsZero() && (status == 0 || status == http.StatusBadRequest) && v[accessMethod]+line != ""
}

// jsonTime also takes a time since 1970, whose size tells seconds from their fractions.
func (p *accessParser) jsonTime(stamp string) time.Time {
	seconds, err := strconv.ParseFloat(stamp, 64)
	if err != nil {
		at, _ := p.time(stamp)
		return at
	}
	const latest = 1e11
	for range 3 {
		if seconds >= latest {
			seconds /= 1000
		}
	}
	if seconds >= 0 && seconds < latest {
		return time.Unix(int64(seconds), 0)
	}
	return time.Time{}
}
