package render

import (
	"regexp"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/grader/wording"
)

// These keep the summary within what a pull request comment may hold.
const (
	maxSpan         = 200
	maxMarkdownList = 25
)

// Markdown words a report for a job's page or a pull request comment.
func Markdown(r *report.Report) string {
	p, card, failures := &printer{}, &r.Readiness, r.Failures()
	p.markdownHead(card.Verdict.Label(), &r.Labels, card.Summary)
	if r.Status != report.Running && !r.Shards.Complete() {
		p.linef("%s", r.Shards.String())
	}
	if len(card.Warnings()) > 0 {
		p.linef("")
	}
	for _, caveat := range card.Warnings() {
		p.linef("- %s", escapeMarkdown(caveat.Text))
	}
	p.markdownShortfalls("What gets this build to ready", card.PathToReady, failures)
	p.markdownNewFindings(&r.NewFindings)
	p.markdownShortfalls("Worth knowing before you ship", card.WorthKnowing, failures)
	p.markdownList("Notices", r.Notices)
	if card.HasLetters() {
		p.linef("\n%s\n\nScore %s of 4. Confidence %.2f.", markdownLetters(card), wording.ScoreText(card.Score), card.Confidence.Value)
	}
	if r.URL != "" {
		p.linef("\n%s", markdownLink("Open the report", r.URL))
	}
	return p.String()
}

func (p *printer) markdownHead(verdict string, l *grader.Labels, summary string) {
	p.linef("<!-- %s -->\n## Shipgrade: %s\n", Signature, verdict)
	if labels := markdownLabels(l); labels != "" {
		p.linef("%s\n", labels)
	}
	p.linef("%s", escapeMarkdown(grader.BriefSummary(summary)))
}

func markdownLabels(l *grader.Labels) string {
	var words []string
	for _, label := range [][2]string{{"Service", l.Service}, {"build", l.Build}, {"branch", l.Branch}, {"job", l.Job}} {
		if label[1] != "" {
			words = append(words, label[0]+" "+codeSpan(label[1]))
		}
	}
	return strings.Join(words, ", ")
}

func markdownLetters(card *grader.Scorecard) string {
	var words []string
	for i := range card.Families {
		if row := &card.Families[i]; row.Letter.Graded() && row.Role != grader.Off {
			words = append(words, row.Family.Name()+" **"+string(row.Letter)+"**")
		}
	}
	return strings.Join(words, " · ")
}

func (p *printer) markdownShortfalls(title string, list []grader.Shortfall, failures report.Failures) {
	if len(list) > 0 {
		p.linef("\n### %s\n", title)
	}
	for i := range list {
		s := &list[i]
		p.linef("- %s: %s", escapeMarkdown(s.Headline()), escapeMarkdown(s.Fix))
		for _, m := range failures.CitedBy(s) {
			p.linef("  - %s%s", markdownFinding(&m.Finding), markdownReason(&m.Finding))
			p.history("    - ", escapeMarkdown(m.Finding.History))
		}
		p.more("  - ", s.More)
	}
}

func (p *printer) markdownNewFindings(news *grader.NewFindings) {
	if news.Count > 0 {
		p.linef("\n### %s\n", wording.Plural(news.Count, "new finding"))
	}
	for i := range news.First {
		p.linef("- %s: %s", news.First[i].Family.Name(), markdownFinding(&news.First[i].Finding))
		p.history("  - ", escapeMarkdown(news.First[i].Finding.History))
	}
	p.more("- ", news.Count-int64(len(news.First)))
}

func (p *printer) markdownList(title string, sentences []string) {
	if len(sentences) > 0 {
		p.linef("\n### %s\n", title)
	}
	for _, sentence := range sentences[:min(len(sentences), maxMarkdownList)] {
		p.linef("- %s", escapeMarkdown(sentence))
	}
	p.more("- ", int64(len(sentences)-maxMarkdownList))
}

func markdownFinding(f *grader.Finding) string {
	return codeSpan(f.Title()) + " (" + codeSpan(f.Check) + ", " + wording.Commas(f.Times()) + ")"
}

// markdownReason is for a test, whose name alone does not say what went wrong.
func markdownReason(f *grader.Finding) string {
	if f.Part != grader.PartTests || f.Detail == "" {
		return ""
	}
	return ": " + codeSpan(oneLineReason(f))
}

func oneLineReason(f *grader.Finding) string {
	return strings.Join(strings.Fields(strings.Join(reasonLines(f), " ")), " ")
}

// markdownLink takes a text that is Markdown already.
func markdownLink(text, address string) string {
	return "[" + text + "](" + linkEscaper.Replace(address) + ")"
}

// codeSpan shows a name as it is. Nothing inside one is markup, a link or a mention.
func codeSpan(text string) string {
	text = wording.CleanText(wording.Printable(text, false), maxSpan)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

var (
	// Mentions, references and bare links are found after escapes are undone, so a word joiner breaks them up.
	markdownEscaper = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", "&lt;", ">", "&gt;", "&", "&amp;",
		"|", `\|`, "~", `\~`, "$", `\$`, "#", `\#&#8288;`, "@", "@&#8288;", "://", ":&#8288;//", "www.", "www&#8288;.", joiner, "&#8288;")
	// sigil finds the start of a quick action, of GitLab's other references and inline diffs, of GH-1 and of an emoji.
	sigil       = regexp.MustCompile(`^/|[!%~$&^][\w"]|[{\[][+-]|[A-Z]-\d|:[a-z+]`)
	linkEscaper = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "<", "%3C", ">", "%3E", "\n", "")
)

const joiner = "\u2060"

// escapeMarkdown keeps a sentence that may quote users' text on one line, and free of markup.
func escapeMarkdown(sentence string) string {
	return markdownEscaper.Replace(sigil.ReplaceAllStringFunc(wording.CleanName(sentence), func(found string) string {
		if found == "/" {
			return joiner + found
		}
		return found[:len(found)-1] + joiner + found[len(found)-1:]
	}))
}
