package formats

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// eachLogLine calls take with every line of a log, unwrapped. The log is lines of text, or a
// JSON document of entries.
func (f *File) eachLogLine(take func(*logLine) error) error {
	joiner := lineJoiner{pieces: map[string]*strings.Builder{}, limit: f.limits.tokenBytes}
	var unwrapped logLine
	each := func(l line) error {
		unwrapped = unwrap(l)
		if whole, err := joiner.join(&unwrapped); !whole {
			return err
		}
		return take(&unwrapped)
	}
	var err error
	if f.export != nil {
		err = f.readJSON(func(tokens *jsonTokens) error { return eachLogEntry(tokens, f.export.keyed, each) })
	} else {
		err = f.eachLine(each)
	}
	if err == nil && len(joiner.pieces) > 0 {
		return errors.New("the log ends in the middle of a line that the container runtime stored in pieces")
	}
	return err
}

// entryLists are the keys under which CloudWatch, Cloud Logging and Azure Monitor list entries.
var (
	entryLists      = []string{"events", "entries", "records"}
	opensEntryLists = regexp.MustCompile(`^\{\s*"(?:` + strings.Join(entryLists, "|") + `)"\s*:\s*\[`)
)

// eachLogEntry calls take with each entry of an export as one line. Entries stand in a list, in
// a list under a key if the export is keyed, or one after another.
func eachLogEntry(tokens *jsonTokens, keyed bool, take func(line) error) error {
	var number int64
	entry := func() error {
		var value jsontext.Value
		if err := tokens.decode(&value); err != nil {
			return err
		}
		if err := value.Compact(); err != nil {
			return tokens.at(err)
		}
		number++
		if err := take(line{text: string(value), number: number}); err != nil {
			return fmt.Errorf("entry %d: %w", number, err)
		}
		return nil
	}
	return tokens.documents(func() error {
		if tokens.PeekKind() == '[' {
			return tokens.elements(entry)
		}
		if !keyed {
			return entry()
		}
		return tokens.members(func(key string) error {
			if slices.Contains(entryLists, key) {
				return tokens.elements(entry)
			}
			return tokens.skip()
		})
	})
}

// logExport is a JSON document in which a log service lists entries.
type logExport struct {
	keyed bool
	// first holds the entries by which the log is recognized.
	first []string
}

// findLogExport returns nil for any other text.
func findLogExport(head []byte, l limits) *logExport {
	export := &logExport{keyed: opensEntryLists.Match(head)}
	if opening, _, _ := bytes.Cut(head, []byte("\n")); !opensDocument(string(opening)) && !export.keyed {
		return nil
	}
	// The head ends anywhere, so an error only ends the list.
	_ = eachLogEntry(newJSONTokens(bytes.NewReader(head), l), export.keyed, func(entry line) error {
		if len(export.first) == 0 && !isLogEntry(entry.text) {
			return io.EOF
		}
		export.first = append(export.first, entry.text)
		return nil
	})
	if len(export.first) == 0 {
		return nil
	}
	return export
}

func isLogEntry(text string) bool {
	if !hasEnvelopeKey(text) {
		return false
	}
	e, ok := decodeLogJSON[logEnvelope](text)
	return ok && (e.text() != "" || len(e.HTTPRequest) > 0 && e.stamp() != "")
}

// logLines gives the lines by which a log is recognized.
func (s *shape) logLines() iter.Seq[*logLine] {
	return func(yield func(*logLine) bool) {
		var texts iter.Seq[string]
		switch {
		case s.export != nil && s.jsonKey == "":
			texts = slices.Values(s.export.first)
		case s.isLines() && !s.prose:
			texts = strings.Lines(string(s.head))
		default:
			return
		}
		headed := false
		for text := range texts {
			headed = headed || markdownHeading.MatchString(text)
			if headed && markdownQuotation.MatchString(text) {
				continue
			}
			if opensQuotation(text) || !yield(new(unwrap(line{text: strings.TrimRight(text, "\r\n")}))) {
				return
			}
		}
	}
}

var (
	markdownHeading = regexp.MustCompile(`^#{1,6} \S`)
	// markdownQuotation is a line that is indented, quoted, listed or in a table, or that has a span of code.
	markdownQuotation = regexp.MustCompile("^(?:    |\t|[>|*] |- [^-])|`")
)

// isProse reports whether a name is that of a document for people, which may quote any log.
func isProse(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx", ".rst", ".adoc"}, extension(name))
}
