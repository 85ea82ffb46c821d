package render

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/release"
	"shipgrade/grader/testhistory"
	"shipgrade/grader/wording"
)

const (
	// maxCommentBytes leaves room for the links and a marker within GitHub's 65,536 characters. GitLab allows more.
	maxCommentBytes = 60_000
	// listedPerOrigin is how many findings stand under each heading.
	listedPerOrigin = 20
)

// An origin answers whether a finding is the change's own.
type origin int

const (
	fromChange origin = iota
	fromUnknown
	fromFlakiness
	fromBase
	origins
)

// A placed is an open finding, with the report that has it.
type placed struct {
	release.OpenFinding
	job    string
	origin origin
}

// place lists the open findings of a decision's results, those that block first.
func place(e *release.Explained) (list []placed) {
	for i := range e.Results {
		open := e.FindingsOf(&e.Results[i])
		for j := 0; open != nil && j < len(open.First); j++ {
			f := placed{open.First[j], e.Results[i].Job, fromBase}
			switch {
			case f.Finding.Check == grader.CheckFlaky:
				f.origin, f.Blocking = fromFlakiness, false
			case testhistory.SaysFlaky(f.Finding.History):
				f.origin = fromFlakiness
			case f.New:
				f.origin = fromChange
			case open.Base == nil:
				f.origin = fromUnknown
			}
			list = append(list, f)
		}
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(list, func(a, b placed) int { return rank[a.Blocking] - rank[b.Blocking] })
	return list
}

// CommentLinks are the addresses that a comment has besides Shipgrade's own. Either may be empty.
type CommentLinks struct {
	// Source, followed by a path, is the page of a file.
	Source string
	Job    string
}

// Comment words a decision for the author of a pull request: which findings are the change's own, which
// are flaky, and where each is. The job is empty if the decision is that on the whole build.
func Comment(e *release.Explained, job string, links CommentLinks) string {
	p := &printer{}
	p.markdownHead(e.Label(), &grader.Labels{Service: e.Service, Build: grader.ShortCommit(e.Build), Job: job}, e.Summary)
	p.markdownList("Waiting for", e.Waits())
	p.commentFindings(e, links.Source)
	p.markdownResults(e)
	text := p.String()
	if len(text) > maxCommentBytes {
		text = text[:strings.LastIndexByte(text[:maxCommentBytes], '\n')] + "\n\nThe rest is left out.\n"
	}
	var ends []string
	for _, end := range [][2]string{{"Open the release", e.URL}, {"Open the job", links.Job}} {
		if end[1] != "" {
			ends = append(ends, markdownLink(end[0], end[1]))
		}
	}
	return text + "\n" + strings.Join(ends, " · ") + "\n"
}

func (p *printer) commentFindings(e *release.Explained, source string) {
	var groups [origins][]placed
	var unlistedNew, unlistedOthers int64
	var bases []release.BaseName
	for i := range e.Results {
		if open := e.FindingsOf(&e.Results[i]); open != nil {
			unlistedNew, unlistedOthers = unlistedNew+open.New, unlistedOthers+open.Other
			if open.Base != nil {
				bases = append(bases, *open.Base)
			}
		}
	}
	for _, f := range place(e) {
		if len(groups[f.origin]) == listedPerOrigin {
			continue
		}
		groups[f.origin] = append(groups[f.origin], f)
		if f.New {
			unlistedNew--
		} else {
			unlistedOthers--
		}
	}
	base := markdownBase(bases)
	if len(bases) > 0 && len(groups[fromChange])+len(groups[fromUnknown]) == 0 && unlistedNew == 0 && e.Verdict.Graded() {
		but := ""
		if slices.ContainsFunc(groups[fromFlakiness], func(f placed) bool { return f.New }) {
			but = ", apart from tests that are known to be flaky"
		}
		p.linef("\n**No finding is new against %s%s.**", base, but)
	}
	for o, title := range [origins]string{"New against " + base, "With no base to compare with", "Known to be flaky", "Also on " + base} {
		if len(groups[o]) > 0 {
			p.linef("\n### %s\n", title)
		}
		for i := range groups[o] {
			p.commentFinding(&groups[o][i], len(e.Results) > 1, source)
		}
	}
	if unlistedNew+unlistedOthers > 0 {
		p.linef("\nNot listed: %s and %s.", wording.Plural(unlistedNew, "new finding"), wording.Plural(unlistedOthers, "other"))
	}
}

// markdownBase names the branch and the build, as far as all the reports' bases have them in common.
func markdownBase(bases []release.BaseName) string {
	switch {
	case len(bases) == 0 || bases[0].Branch == "" || slices.ContainsFunc(bases, func(b release.BaseName) bool { return b.Branch != bases[0].Branch }):
		return "the base"
	case bases[0].Build == "" || slices.ContainsFunc(bases, func(b release.BaseName) bool { return b != bases[0] }):
		return codeSpan(bases[0].Branch)
	}
	return codeSpan(bases[0].Branch) + " at " + codeSpan(grader.ShortCommit(bases[0].Build))
}

func (p *printer) commentFinding(f *placed, nameJob bool, source string) {
	line := codeSpan(f.Finding.Title())
	if f.Finding.File != "" && f.Finding.File == f.Finding.Title() {
		line = markdownPlace(&f.Finding, source)
	} else if f.Finding.File != "" {
		line += " at " + markdownPlace(&f.Finding, source)
	}
	notes := []string{markdownLink(f.Family.Name(), f.URL)}
	if f.Finding.Check != grader.CheckTestFailed {
		notes = append(notes, codeSpan(f.Finding.Check))
	}
	if nameJob && f.job != "" {
		notes = append(notes, "job "+codeSpan(f.job))
	}
	if !f.Blocking {
		notes = append(notes, "does not block")
	}
	p.linef("- %s (%s)", line, strings.Join(notes, ", "))
	if reason := oneLineReason(&f.Finding); reason != "" {
		p.linef("  - %s", codeSpan(reason))
	}
	if f.Finding.History != "" {
		p.linef("  - %s", escapeMarkdown(f.Finding.History))
	}
}

// markdownPlace links to a finding's file, if its path may start at the top of the repository.
func markdownPlace(f *grader.Finding, source string) string {
	text, anchor := f.File, ""
	if f.Line > 0 {
		text, anchor = fmt.Sprintf("%s:%d", f.File, f.Line), fmt.Sprintf("#L%d", f.Line)
	}
	if source == "" || !inRepository(f.File) {
		return codeSpan(text)
	}
	return markdownLink(codeSpan(text), source+(&url.URL{Path: f.File}).EscapedPath()+anchor)
}

func inRepository(file string) bool { return fs.ValidPath(file) && !strings.ContainsAny(file, `:\`) }

// maxAnnotations is how many errors GitHub shows of one step, and how many warnings.
const maxAnnotations = 10

var (
	messageEscaper  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations words, as GitHub's workflow commands, the findings that have a file and that the base does not have too.
// Those that block are errors, unless they are known to be flaky.
func Annotations(e *release.Explained) string {
	p, count := &printer{}, map[string]int{}
	for _, at := range place(e) {
		f, level := &at.Finding, "warning"
		if at.Blocking && at.origin != fromFlakiness {
			level = "error"
		}
		if f.File == "" || !at.New && at.origin != fromUnknown {
			continue
		}
		message := strings.TrimSpace(cmp.Or(strings.Join(reasonLines(f), "\n"), f.Check) + "\n" + f.History)
		for _, lines := range annotatedLines(f) {
			count[level]++
			if count[level] <= maxAnnotations {
				p.linef("::%s %s,title=%s::%s", level, InertText("file="+propertyEscaper.Replace(f.File)+lines),
					propertyEscaper.Replace(InertText(wording.Clip(f.Title(), maxSpan))), messageEscaper.Replace(InertText(message)))
			}
		}
	}
	return p.String()
}

// annotatedLines returns the properties that place each annotation of a finding. Only a file's first
// uncovered ranges get one, so that other files have room; the message lists them all.
func annotatedLines(f *grader.Finding) (properties []string) {
	const rangesOfAFile = 3
	ranges := f.UncoveredRanges()
	for _, lines := range ranges[:min(len(ranges), rangesOfAFile)] {
		properties = append(properties, fmt.Sprintf(",line=%d,endLine=%d", lines[0], lines[1]))
	}
	switch {
	case len(properties) > 0:
		return properties
	case f.Line > 0:
		return []string{fmt.Sprintf(",line=%d", f.Line)}
	}
	return []string{""}
}
