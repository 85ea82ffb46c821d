package webhook

import (
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/grader/wording"
)

// The events.
const (
	VerdictChanged   = "verdict_changed"
	AcceptanceEnding = "acceptance_ending"
	Test             = "test"
)

// NoVerdict stands in a message where a service has no report to show.
const NoVerdict grader.Verdict = "none"

// Message is what a webhook is sent: Text for a chat, the rest for a program.
type Message struct {
	Text string `json:"text"`
	// Event is not named "type", which Mattermost reads as its own.
	Event    string         `json:"event"`
	At       time.Time      `json:"at"`
	Service  string         `json:"service,omitempty"`
	URL      string         `json:"url,omitempty"`
	Verdict  grader.Verdict `json:"verdict,omitempty"`
	Previous grader.Verdict `json:"previous_verdict,omitempty"`

	Report     *report.Summary    `json:"report,omitzero"`
	Acceptance *grader.Acceptance `json:"acceptance,omitzero"`

	// Headline is the first line of Text, not escaped.
	Headline string `json:"-"`
}

// Body returns the JSON that is sent.
func (m *Message) Body() (string, error) {
	body, err := json.Marshal(m, json.Deterministic(true))
	return string(body), err
}

// Origin is when messages are made, and by which server. Without a PublicURL they carry no link.
type Origin struct {
	PublicURL string
	Now       time.Time
}

// Verdict tells that a service now shows the verdict in a summary, or with nil that it shows none.
// The link leads to the report if that alone explains the verdict, and else to the release.
func (o Origin) Verdict(service, branch string, previous grader.Verdict, r *report.Summary, byReport bool) Message {
	m := Message{Event: VerdictChanged, Service: service, Verdict: NoVerdict, Previous: previous, Report: r}
	was := " (was " + previous.Label() + ")"
	switch previous {
	case NoVerdict:
		was = ""
	case grader.NotGraded:
		was = " (had no verdict)"
	}
	m.Headline = service + " has no verdict on " + branch + was
	if r == nil {
		return o.compose(m, "/services/"+service, "Open the service")
	}
	m.Verdict = r.Verdict
	if r.Verdict != grader.NotGraded {
		m.Headline = service + " is " + r.Verdict.Label() + " on " + branch + was
	}
	var labels []string
	for _, label := range [][2]string{{"Build", r.Build}, {"Job", r.Job}, {"Commit", r.Commit}} {
		if label[1] != "" {
			labels = append(labels, label[0]+" "+grader.ShortCommit(label[1]))
		}
	}
	path, link := "/reports/"+r.ID, "Open the report"
	if !byReport {
		query := "build=" + url.QueryEscape(r.BuildName())
		if r.BuildName() == "" {
			query = "unnamed=true"
		}
		path, link = "/services/"+service+"/release?"+query, "Open the release"
	}
	return o.compose(m, path, link, r.Summary, strings.Join(labels, " · "))
}

// Ending tells that an acceptance is about to end.
func (o Origin) Ending(a *grader.Acceptance) Message {
	m := Message{
		Event: AcceptanceEnding, Service: a.Service, Acceptance: a,
		Headline: "An acceptance of " + a.Service + " ends after " + a.Until + " (UTC)",
	}
	return o.compose(m, "/acceptances?service="+a.Service+"&show="+a.ID+"#a-"+a.ID, "Open the ledger", a.Title, "Owner: "+a.Owner, "Reason: "+a.Reason)
}

// Test is a message that shows a webhook to work.
func (o Origin) Test(name string) Message {
	return o.compose(Message{Event: Test, Headline: "A test of the Shipgrade webhook " + name}, "/", "Open Shipgrade")
}

// compose escapes every line whole, so that no text of a user's can be missed. The link is the only markup.
func (o Origin) compose(m Message, path, label string, details ...string) Message {
	var lines []string
	for _, line := range append([]string{m.Headline}, details...) {
		line = escapeForChat(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	if o.PublicURL != "" {
		m.URL = o.PublicURL + path
		lines = append(lines, "<"+entities.Replace(m.URL)+"|"+label+">")
	}
	m.At, m.Text = o.Now, strings.Join(lines, "\n")
	return m
}

const (
	maxLine        = 500
	zeroWidthSpace = "\u200b"
)

var (
	entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// What a chat makes a mention or a link of by itself: @here, #channel, ~channel, [text](address),
	// scheme:address and a bare host name.
	chatMarkup = regexp.MustCompile(`[@#~\]]|[:.。][\pL/]`)
)

// escapeForChat makes one line of text that reads the same in a chat, but can neither mention nor link.
func escapeForChat(text string) string {
	text = wording.Clip(strings.Join(strings.Fields(text), " "), maxLine)
	return entities.Replace(chatMarkup.ReplaceAllStringFunc(text, func(match string) string {
		runes := []rune(match)
		return string(runes[0]) + zeroWidthSpace + string(runes[1:])
	}))
}
