package formats

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// ErrUnknown is the error for a file that shows no sign of being evidence.
var ErrUnknown = errors.New("it is of no known kind")

// ErrEmpty is the error for an empty file whose name does not suggest evidence either.
var ErrEmpty = errors.New("it is empty")

// ErrMisnamed is the error for a file that is named like evidence, and is none.
var ErrMisnamed = errors.New("it does not start")

const headBytes = 64 << 10

// shape is what a format is recognized by.
type shape struct {
	// head is the start of the text, without leading white space.
	head []byte
	// xmlRoot is the local name of the root element.
	xmlRoot string
	// jsonKey is each top-level key of the first JSON object in turn.
	jsonKey string
	// export is nil unless the text is a log in that form.
	export *logExport
	// prose marks a file that is named as a document for people.
	prose bool
}

var (
	xmlRoot  = regexp.MustCompile(`^(?s:\s|<\?.*?\?>|<!--.*?-->|<!(?i:DOCTYPE)[^>\[]*(?:\[.*?\]\s*)?>)*<(?:[\w.-]+:)?([A-Za-z_][\w.-]*)[\s/>]`)
	xmlStart = regexp.MustCompile(`^<(?:\?xml|[?\w]*$)`)
	// looseJSON is where JSON's dialects part from it: a comment, a trailing comma, or a number of Python's.
	looseJSON = regexp.MustCompile(`^(?:[\s,]*/[/*]|,\s*[}\]]|NaN|-?Infinity)`)
	anyKey    = regexp.MustCompile(`"([\w$]+)"\s*:`)
)

// Recognize finds a file's kind by its content. ErrUnknown and ErrEmpty mean that it may be
// passed over. Any other error means that it may be evidence that was damaged; only for that
// does the name matter.
func Recognize(name string, open Opener) (*File, error) {
	return recognize(name, open, standardLimits())
}

func recognize(name string, open Opener, l limits) (*File, error) {
	f := &File{open: open, limits: l}
	text, err := f.text()
	if err != nil {
		return nil, err
	}
	defer text.Close()
	head, err := io.ReadAll(io.LimitReader(text, headBytes))
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(head, []byte(zipMagic)) {
		return recognizeZip(head, io.MultiReader(bytes.NewReader(head), text), l)
	}
	s := newShape(name, head)
	s.export = findLogExport(s.head, l)
	f.export = s.export
	f.format = s.format()
	if f.format != nil {
		return f, nil
	}
	if !bytes.HasPrefix(s.head, []byte("{")) {
		return nil, s.unrecognized(name)
	}
	if f.format, err = s.formatByKey(io.MultiReader(bytes.NewReader(head), text), l); err != nil {
		return nil, s.unrecognizedJSON(name, head, err)
	}
	return f, nil
}

func newShape(name string, head []byte) *shape {
	s := &shape{head: bytes.TrimLeft(head, " \t\r\n"), prose: isProse(name)}
	if root := xmlRoot.FindSubmatch(s.head); root != nil {
		s.xmlRoot = string(root[1])
	}
	return s
}

func (s *shape) format() *format {
	for i := range formatTable {
		if formatTable[i].matches(s) {
			return &formatTable[i]
		}
	}
	return nil
}

// formatByKey reads as far as the first top-level key that some format knows.
func (s *shape) formatByKey(text io.Reader, l limits) (*format, error) {
	tokens, unknown := newJSONTokens(text, l), ErrUnknown
	for {
		token, err := tokens.next()
		if err != nil {
			return nil, err
		}
		if tokens.StackDepth() == 0 {
			return nil, unknown
		}
		if _, length := tokens.StackIndex(1); tokens.StackDepth() == 1 && length%2 == 1 {
			s.jsonKey = token.String()
			if found := s.format(); found != nil {
				return found, nil
			}
			if s.jsonKey == openAPIKey {
				return nil, ErrOpenAPI
			}
			if isRolloutKey(s.jsonKey) {
				unknown = ErrRollout
			}
		}
	}
}

func (s *shape) unrecognized(name string) error {
	switch meant := meantAsEvidence(name); {
	case len(s.head) == 0 && meant:
		return errors.New("it is empty, so whatever should have written it did not finish")
	case len(s.head) == 0:
		return ErrEmpty
	case openAPIInYAML.Match(s.head):
		return ErrOpenAPI
	case vegetaUnencoded().Match(s.head):
		return unencodedVegeta(name)
	case extension(name) == ".json" && isCutList(s.head):
		return errors.New("the JSON is cut short")
	case s.xmlRoot != "" || s.head[0] == '[' && extension(name) == ".json" || s.isLooseJSON(s.head):
		return ErrUnknown
	case isCutJMeterHeader(s.head):
		return errors.New("line 1: the CSV is cut short in its header")
	case xmlStart.Match(s.head):
		return errors.New("the XML is cut short or broken before its first element")
	case meant:
		return fmt.Errorf("line 1: %w as a %s file does", ErrMisnamed, extension(name))
	}
	return ErrUnknown
}

func (s *shape) unrecognizedJSON(name string, head []byte, err error) error {
	syntax, broken := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case broken && errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the JSON is cut short after %d bytes", syntax.ByteOffset)
	case broken && s.isLooseJSON(head[min(syntax.ByteOffset, int64(len(head))):]):
		return ErrUnknown
	case broken && (meantAsEvidence(name) || bytes.Contains(s.head, []byte(measurementsKey))):
		return fmt.Errorf("broken JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	case broken, errors.Is(err, ErrUnknown):
		return ErrUnknown
	}
	return err
}

// isLooseJSON reports whether the text is a tool's settings or data, such as tsconfig.json, given
// the rest of it from where it stops being JSON. With a key of evidence, it is evidence that is broken.
func (s *shape) isLooseJSON(rest []byte) bool {
	return looseJSON.Match(rest) && !slices.ContainsFunc(anyKey.FindAllSubmatch(s.head, -1), func(key [][]byte) bool {
		return (&shape{head: s.head, jsonKey: string(key[1])}).format() != nil
	})
}

// isCutList knows a list that ends before it shows its kind, as axe-core's results can.
func isCutList(head []byte) bool {
	const showsKindWithin = headBytes / 2
	if head[0] != '[' || len(head) > showsKindWithin {
		return false
	}
	return errors.Is(jsontext.NewDecoder(bytes.NewReader(head)).SkipValue(), io.ErrUnexpectedEOF)
}

func extension(name string) string {
	return path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
}

func meantAsEvidence(name string) bool {
	// macOS keeps a file's attributes in a binary twin whose name starts with "._".
	return !strings.HasPrefix(path.Base(name), "._") &&
		slices.ContainsFunc(formatTable, func(f format) bool { return slices.Contains(f.extensions, extension(name)) })
}

// Traffic returns the file if it is a capture of HTTP traffic, and nil if it is anything else.
func Traffic(name string, open Opener) (*File, error) {
	f, err := Recognize(name, open)
	switch {
	case err == nil && (slices.Equal(f.format.Feeds, trafficFamilies()) || slices.Equal(f.format.Feeds, rrPairFamilies())):
		return f, nil
	case extension(name) != ".har":
		return nil, nil
	case err == nil:
		return nil, fmt.Errorf("it is named as a HAR file, but is %s", f.Kind())
	}
	return nil, err
}

// ErrOpenAPI is the error for an OpenAPI document that was given as evidence.
var ErrOpenAPI = errors.New("it is an OpenAPI document, not evidence; give it with --spec")

const openAPIKey = "openapi"

var openAPIInYAML = regexp.MustCompile(`(?m)^["']?openapi["']? *: *["']?3`)
