package play

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"shipgrade/cmd/internal/replay/proxy"
	"shipgrade/grader/collect"
	"shipgrade/grader/compare/script"
	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
	"shipgrade/grader/wording"
)

// SecretVariable starts the name of the variable that fills a placeholder.
const SecretVariable = "SHIPGRADE_SECRET_"

// refusedSecret stands for a credential that the recording only ever saw refused.
const refusedSecret = "shipgrade-invalid-credential"

// unsentHeaders were true of the recorded connection or trace alone. A recorded body is already decoded.
var unsentHeaders = []string{
	"Host", "Connection", "Proxy-Connection", "Proxy-Authorization", "Keep-Alive", "Te", "Trailer", "Transfer-Encoding", "Expect", "Http2-Settings",
	"Content-Length", "Content-Encoding", "Accept-Encoding", "Forwarded", "X-Forwarded-Host", "Traceparent", "Tracestate",
}

func unsendable(value string) bool { return !httpguts.ValidHeaderFieldValue(value) }

// sendable leaves a copy of a recorded call with the headers that go to the target, and returns it.
func (t *target) sendable(e *evidence.Exchange) *evidence.Exchange {
	header := e.Request.Header
	for name, values := range header {
		if slices.Contains(unsentHeaders, name) || !httpguts.ValidHeaderFieldName(name) {
			delete(header, name)
		} else if slices.ContainsFunc(values, unsendable) {
			header[name] = slices.DeleteFunc(values, unsendable)
		}
	}
	if _, named := header["User-Agent"]; !named {
		header["User-Agent"] = []string{"shipgrade"}
	}
	if e.Status == http.StatusSwitchingProtocols && header.Get("Upgrade") != "" {
		header.Set("Connection", "Upgrade")
	} else {
		delete(header, "Upgrade")
	}
	if cookies := header["Cookie"]; len(cookies) > 1 { // as HTTP/2 splits them
		header.Set("Cookie", strings.Join(cookies, "; "))
	}
	// A service that checks these against its own address must find them to agree, as they did.
	for _, name := range []string{"Origin", "Referer"} {
		if header[name] == nil {
			continue
		}
		origin := collect.Origin(e.URL)
		if rest, own := strings.CutPrefix(header.Get(name), origin); own && origin != "" && (rest == "" || rest[0] == '/') {
			header.Set(name, t.origin+rest)
		}
	}
	return e
}

// rewriteLinks makes the links to the target in an answer read as those to the recorded origin do.
func (t *target) rewriteLinks(live *evidence.Exchange, step *script.Step) {
	if !bytes.Contains(live.Response.Body, []byte(t.origin)) {
		return
	}
	recorded := step.Recorded()
	if origin := collect.Origin(recorded.URL); origin != "" && !bytes.Contains(recorded.Response.Body, []byte(t.origin)) {
		live.Response.Body = bytes.ReplaceAll(live.Response.Body, []byte(t.origin), []byte(origin))
	}
}

// Secrets returns what finds the value of a placeholder in the environment.
func Secrets(getenv func(string) string) func(name string) (value string, known bool) {
	return func(name string) (string, bool) {
		value := strings.TrimRight(getenv(SecretVariable+name), "\r\n")
		return value, value != ""
	}
}

// credentials is what the caller gives for the requests.
type credentials struct {
	secrets map[string]string
	// headers holds, by the number of a recorded call, those that replace its own. Calls share them.
	headers []http.Header
}

// newCredentials fails, naming them all, if a secret is neither issued by the service nor given.
func newCredentials(plan *script.Script, o *Options) (*credentials, error) {
	c := &credentials{map[string]string{}, make([]http.Header, len(plan.Steps))}
	filled := map[script.SecretUse]bool{}
	for _, secret := range plan.Secrets {
		if value, known := Secrets(o.Getenv)(secret.Name); known {
			c.secrets[secret.Name] = value
			for _, use := range secret.Uses {
				filled[use] = true
				if use.Header != "" && !httpguts.ValidHeaderFieldValue(value) {
					return nil, fmt.Errorf("%s%s goes into a header, and so must be one line of text", SecretVariable, secret.Name)
				}
			}
		}
	}
	c.replaceHeaders(plan, o.Header, filled)
	return c, c.missing(plan)
}

// replaceHeaders finds for each call which of the given headers it gets. Filled holds the places that a secret fills.
func (c *credentials) replaceHeaders(plan *script.Script, given http.Header, filled map[script.SecretUse]bool) {
	for name, values := range given {
		had := make([]bool, len(plan.Steps))
		for i := range plan.Steps {
			had[i] = plan.Steps[i].RecordedRequest().Request.Header[name] != nil
		}
		recorded, isSecret := slices.Contains(had, true), mask.SecretName(name)
		var before, after http.Header
		for i := range plan.Steps {
			step := &plan.Steps[i]
			// A call that was refused for its credential, or for the lack of one, must be refused again.
			if recorded && !had[i] || plan.Issued(step, name) || filled[script.SecretUse{Step: i, Header: name}] || step.Status == http.StatusUnauthorized && isSecret {
				continue
			}
			if own := c.headers[step.Number]; after == nil || !maps.EqualFunc(own, before, slices.Equal) {
				before, after = own, http.Header{name: values}
				maps.Copy(after, own)
			}
			c.headers[step.Number] = after
		}
	}
}

func (c *credentials) missing(plan *script.Script) error {
	var lines []string
	for _, secret := range plan.Secrets {
		if c.secrets[secret.Name] != "" {
			continue
		}
		c.secrets[secret.Name] = refusedSecret
		for _, use := range secret.Uses {
			step := &plan.Steps[use.Step]
			if step.Status == http.StatusUnauthorized || c.headers[step.Number][use.Header] != nil {
				continue
			}
			line := fmt.Sprintf("  %s%s, first sent by call %d, %s, which got %s", SecretVariable, secret.Name, step.Number+1,
				wording.Clip(mask.Text(step.Endpoint), 200), answerText(step.Status))
			if use.Header != "" && !plan.Issued(step, use.Header) {
				line += fmt.Sprintf(" (or give --header '%s: …')", use.Header)
			}
			lines = append(lines, line)
			break
		}
	}
	if lines == nil {
		return nil
	}
	return fmt.Errorf("the recording needs %s that the service does not issue, so nothing was sent. Set:\n%s",
		wording.Plural(len(lines), "secret"), strings.Join(lines, "\n"))
}

func answerText(status int) string {
	if status == 0 {
		return "no answer"
	}
	return strconv.Itoa(status)
}

// request returns a step's call as this pass makes it, in a trace of its own.
func (p *Player) request(in *pass, step *script.Step) *evidence.Exchange {
	r := in.carrier.Request(step)
	e := &evidence.Exchange{
		Replay: in.Replay, Method: step.Method, URL: p.target.at(r.EscapedPath, r.RawQuery),
		Request: evidence.Message{Header: r.Header, Body: r.Body, BodyKnown: true},
	}
	e.Replay.Of = step.Number
	maps.Copy(e.Request.Header, p.credentials.headers[step.Number])
	proxy.StartTrace(e.Request.Header)
	return e
}
