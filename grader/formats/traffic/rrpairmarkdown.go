package traffic

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

const fence = "```"

var rrHeading = regexp.MustCompile(`^### (REQUEST|RESPONSE|SIGNATURE|METADATA|INTERNAL)\b[^#\n]*###\s*`)

// IsRRPairMarkdown recognizes a proxymock pair in Markdown.
func IsRRPairMarkdown(head *scan.Head) bool {
	heading := rrHeading.Find(head.Text)
	return heading != nil && (len(heading) == len(head.Text) || head.Text[len(heading)] == '`')
}

const maxPairLines = 2_000_000

// rrSection is the lines under a heading of a pair in Markdown.
type rrSection struct {
	line  int // of the heading
	lines []string
}

func (s *rrSection) at(err error) error { return fmt.Errorf("line %d: %w", s.line, err) }

// ReadRRPairMarkdown starts from the JSON in the last section. What the others show overrides it:
// people edit them, and newer writers keep headers and bodies nowhere else.
func ReadRRPairMarkdown(f *scan.Source, sink *evidence.Sink) error {
	content, err := f.ReadAll(f.Limits.TokenBytes)
	if err != nil {
		return err
	}
	if bytes.Count(content, []byte("\n")) > maxPairLines {
		return scan.LimitError("the pair has more than the limit of " + wording.Plural(maxPairLines, "line"))
	}
	lines := strings.Split(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n")
	sections := rrSections(lines)
	if line := garbledHeading(lines, sections); line > 0 {
		return fmt.Errorf("line %d: the heading must be one of REQUEST, RESPONSE, SIGNATURE, METADATA and INTERNAL, between ### and ###", line)
	}
	internal := sections["INTERNAL"]
	if internal == nil {
		return fmt.Errorf("line %d: the pair is cut short before its INTERNAL section", len(lines))
	}
	var pair rrPair
	if err := pair.readInternal(internal, f.Limits); err != nil {
		return internal.at(err)
	}
	for _, part := range []struct {
		name string
		read func(*rrSection) error
	}{{"METADATA", pair.readMetadata}, {"REQUEST", pair.readRequest}, {"RESPONSE", pair.readResponse}} {
		if section := sections[part.name]; section != nil && (part.name == "METADATA" || strings.HasPrefix(pair.Protocol, "http")) {
			if err := part.read(section); err != nil {
				return section.at(err)
			}
		}
	}
	if err := newRRPairSender(f, sink).send(&pair); err != nil {
		return internal.at(err)
	}
	return nil
}

// rrSections takes a line for a heading only between fences, since a body may be Markdown too.
func rrSections(lines []string) map[string]*rrSection {
	sections := map[string]*rrSection{}
	current, last := &rrSection{}, fence
	for i, line := range lines {
		if last == fence && strings.HasPrefix(line, "###") {
			if found := rrHeading.FindStringSubmatch(line); found != nil && sections[found[1]] == nil {
				current = &rrSection{line: i + 1}
				sections[found[1]] = current
				continue
			}
		}
		current.lines, last = append(current.lines, line), cmp.Or(strings.TrimSpace(line), last)
	}
	return sections
}

// garbledHeading returns the number of a line that stands where a missing section's heading would, or 0.
// Read on without it, a response would become part of the request's body.
func garbledHeading(lines []string, sections map[string]*rrSection) int {
	if sections["REQUEST"] != nil && sections["RESPONSE"] != nil && sections["INTERNAL"] != nil {
		return 0
	}
	for i := 1; i+1 < len(lines); i++ {
		if lines[i-1] == "" && strings.Contains(lines[i], "##") && isFence(lines[i+1]) && !rrHeading.MatchString(lines[i]) {
			return i + 1
		}
	}
	return 0
}

func isFence(line string) bool { return strings.TrimSpace(line) == fence }

func opensFence(line string) bool { return strings.HasPrefix(line, fence) }

// block returns the lines of the section's first fenced block, and all that follow it.
func (s *rrSection) block() (inside, rest []string, err error) {
	rest = s.lines[slices.IndexFunc(s.lines, opensFence)+1:]
	end := slices.IndexFunc(rest, isFence)
	if end < 0 {
		return nil, nil, errors.New("the section is cut short before the end of its block")
	}
	return rest[:end], rest[end+1:], nil
}

func (p *rrPair) readInternal(s *rrSection, l scan.Limits) error {
	lines, _, err := s.block()
	if err != nil {
		return err
	}
	encoded, found := strings.CutPrefix(strings.TrimSpace(strings.Join(lines, "\n")), "json:")
	if !found {
		return errors.New(`the INTERNAL section does not start with "json:"`)
	}
	return scan.NewJSON(strings.NewReader(encoded), l).Decode(p)
}

func (p *rrPair) readMetadata(s *rrSection) error {
	lines, _, err := s.block()
	for _, line := range lines {
		key, value, _ := strings.Cut(line, ":")
		value = strings.TrimSpace(value)
		switch key {
		case "direction":
			p.Direction = value
		case "uuid":
			p.UUID = value
		case "ts":
			p.Time = value
		case "tags":
			p.readTags(value)
		case "duration":
			duration, err := time.ParseDuration(value)
			if err != nil {
				return errors.New("the duration must be such as 155ms")
			}
			p.Millis = float64(duration) / float64(time.Millisecond)
		}
	}
	return err
}

func (p *rrPair) readTags(tags string) {
	for tag := range strings.SplitSeq(tags, ", ") {
		switch key, value, _ := strings.Cut(tag, "="); key {
		case "match":
			p.Tags.Match = value
		case "refUuid":
			p.Tags.Reference = value
		}
	}
}

func (p *rrPair) readRequest(s *rrSection) error {
	lines, rest, err := s.block()
	if err != nil {
		return err
	}
	words := strings.Fields(strings.Join(lines[:min(1, len(lines))], ""))
	if len(words) < 2 || strings.HasSuffix(words[0], ":") {
		return errors.New("the request does not start with a method and a URL")
	}
	if last := len(words) - 1; last > 1 && strings.HasPrefix(words[last], "HTTP/") {
		words = words[:last]
	}
	p.HTTP.Request.Method, p.HTTP.Request.URI = words[0], strings.Join(words[1:], "%20")
	return p.HTTP.Request.override(lines[1:], rest)
}

func (p *rrPair) readResponse(s *rrSection) error {
	lines, rest, err := s.block()
	if err != nil {
		return err
	}
	// Older writers give no status line.
	if len(lines) > 0 && strings.HasPrefix(lines[0], "HTTP/") {
		if p.HTTP.Response.Status, err = strconv.Atoi(append(strings.Fields(lines[0]), "")[1]); err != nil {
			return errors.New("the response's first line has no status")
		}
		lines = lines[1:]
	}
	return p.HTTP.Response.override(lines, rest)
}

// override takes the headers and the body that a section shows.
func (m *rrMessage) override(headers, rest []string) error {
	m.Header = http.Header{}
	for _, line := range headers {
		name, values, found := strings.Cut(line, ":")
		if !found || name == "" {
			continue
		}
		// A bare comma separates values, and one within a value has a backslash before it.
		for value := range strings.SplitSeq(strings.ReplaceAll(strings.TrimSpace(values), `\,`, "\n"), ", ") {
			m.Header.Add(name, strings.ReplaceAll(value, "\n", ","))
		}
	}
	open := slices.IndexFunc(rest, opensFence)
	if open < 0 {
		return nil
	}
	for end := len(rest) - 1; end > open; end-- {
		if isFence(rest[end]) {
			// Markdown cannot show a binary body, so there the JSON's stands.
			if utf8.Valid(m.Body) || bytes.HasPrefix(m.Body, []byte(scan.GzipMagic)) && m.Header.Get("Content-Encoding") == "gzip" {
				m.Body, m.BodyText = []byte(strings.Join(rest[open+1:end], "\n")), ""
			}
			return nil
		}
	}
	return errors.New("the section is cut short before the end of its body")
}

// asForm returns the body. A form, which proxymock shows as a JSON object, is made one again.
func asForm(m *evidence.Message) []byte {
	var fields map[string]string
	if !strings.Contains(m.Header.Get("Content-Type"), "x-www-form-urlencoded") || json.Unmarshal(m.Body, &fields) != nil {
		return m.Body
	}
	form := url.Values{}
	for name, value := range fields {
		form.Set(name, value)
	}
	return []byte(form.Encode())
}
