package logs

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

	"shipgrade/grader/formats/internal/scan"
)

// eachLogLine calls take with every line of a log, unwrapped. The log is lines of text, or a
// JSON document of entries.
func eachLogLine(f *scan.Source, take func(*logLine) error) error {
	joiner := lineJoiner{pieces: map[string]*strings.Builder{}, limit: f.Limits.TokenBytes}
	var unwrapped logLine
	each := func(l scan.Line) error {
		unwrapped = unwrap(l)
		if whole, err := joiner.join(&unwrapped); !whole {
			return err
		}
		return take(&unwrapped)
	}
	err := f.WithStart(func(start []byte, all io.Reader) error {
		export := findLogExport(scan.NewHead("", start))
		if export == nil {
			return scan.Lines(all, f.Limits.TokenBytes, each)
		}
		return eachLogEntry(scan.NewJSON(all, f.Limits), export.keyed, each)
	})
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
func eachLogEntry(tokens *scan.JSON, keyed bool, take func(scan.Line) error) error {
	var number int64
	entry := func(tokens *scan.JSON) error {
		var value jsontext.Value
		if err := tokens.Decode(&value); err != nil {
			return err
		}
		if err := value.Compact(); err != nil {
			return tokens.At(err)
		}
		number++
		if err := take(scan.Line{Text: string(value), Number: number}); err != nil {
			return fmt.Errorf("entry %d: %w", number, err)
		}
		return nil
	}
	return tokens.Documents(func(tokens *scan.JSON) error {
		if tokens.PeekKind() == '[' {
			return tokens.Elements(entry)
		}
		if !keyed {
			return entry(tokens)
		}
		return tokens.Members(func(key string) error {
			if slices.Contains(entryLists, key) {
				return tokens.Elements(entry)
			}
			return tokens.Skip()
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
func findLogExport(head *scan.Head) *logExport {
	export := &logExport{keyed: opensEntryLists.Match(head.Text)}
	if opening, _, _ := bytes.Cut(head.Text, []byte("\n")); !scan.OpensDocument(string(opening)) && !export.keyed {
		return nil
	}
	// The head ends anywhere, so an error only ends the list.
	_ = eachLogEntry(scan.NewJSON(bytes.NewReader(head.Text), scan.DefaultLimits()), export.keyed, func(entry scan.Line) error {
		if len(export.first) == 0 && !isLogEntry(entry.Text) {
			return io.EOF
		}
		export.first = append(export.first, entry.Text)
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
func logLines(head *scan.Head) iter.Seq[*logLine] {
	return func(yield func(*logLine) bool) {
		if head.JSONKey != "" {
			return
		}
		texts := strings.Lines(string(head.Text))
		if export := findLogExport(head); export != nil {
			texts = slices.Values(export.first)
		} else if !head.IsLines() || head.Prose {
			return
		}
		headed := false
		for text := range texts {
			headed = headed || markdownHeading.MatchString(text)
			if scan.OpensCodeBlock(text) {
				return
			} else if headed && markdownQuotation.MatchString(text) {
				continue
			}
			if !yield(new(unwrap(scan.Line{Text: strings.TrimRight(text, "\r\n")}))) {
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
