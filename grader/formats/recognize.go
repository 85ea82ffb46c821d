package formats

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/formats/load"
	"shipgrade/grader/formats/native"
	"shipgrade/grader/formats/traffic"
)

var (
	// ErrUnknown is the error for a file that shows no sign of being evidence.
	ErrUnknown = errors.New("it is of no known kind")
	// ErrEmpty is the error for an empty file whose name does not suggest evidence either.
	ErrEmpty = errors.New("it is empty")
	// ErrMisnamed is the error for a file that is named like evidence, and is none.
	ErrMisnamed = errors.New("it does not start")
	// ErrOpenAPI is the error for an OpenAPI document that was given as evidence.
	ErrOpenAPI = errors.New("it is an OpenAPI document, not evidence; give it with --spec")
	// ErrRollout is the error for a Rollout document or bundle that was given as other evidence.
	ErrRollout = errors.New("it belongs to the Rollout scorecard; see shipgrade rollout --help")
	// ErrUnencoded comes with ErrUnknown for vegeta's results in gob or CSV, which may lie beside their JSON.
	ErrUnencoded = errors.New("vegeta results are read as JSON lines: run `vegeta encode` on the file and give its output")
)

var (
	xmlStart = regexp.MustCompile(`^<(?:\?xml|[?\w]*$)`)
	// looseJSON is where JSON's dialects part from it: a comment, a trailing comma, or a number of Python's.
	looseJSON     = regexp.MustCompile(`^(?:[\s,]*/[/*]|,\s*[}\]]|NaN|-?Infinity)`)
	openAPIInYAML = regexp.MustCompile(`(?m)^["']?openapi["']? *: *["']?3`)
	// onlyEvidenceName is a name that, unlike one in .json or .xml, no other sort of file has.
	onlyEvidenceName = regexp.MustCompile(`\.(?:sarif|har|jtl|trx)(?:\.json)?(?:\.gz)?$`)
	anyKey           = regexp.MustCompile(`"([\w$]+)"\s*:`)
)

// Recognize finds a file's kind by its content. ErrUnknown and ErrEmpty mean that it may be
// passed over. Any other error means that it may be evidence that was damaged; only for that
// does the name matter.
func Recognize(name string, open Opener) (*File, error) {
	return recognize(name, scan.NewSource(open))
}

func recognize(name string, source *scan.Source) (*File, error) {
	f := &File{source: source}
	err := source.WithStart(func(start []byte, all io.Reader) (err error) {
		if !bytes.HasPrefix(start, []byte(traffic.ZipMagic)) {
			f.format, err = formatOfText(name, start, all, source.Limits)
			if errors.Is(err, ErrUnknown) && meantAsEvidence(name) && onlyEvidenceName.MatchString(strings.ToLower(name)) {
				return fmt.Errorf("line 1: %w as evidence of its name does", ErrMisnamed)
			}
			return err
		}
		f.format = &formatTable[slices.IndexFunc(formatTable, func(f format) bool { return f.Name == kindHAR })]
		f.source, err = traffic.OpenHARZip(start, all, source.Limits)
		if f.source == nil {
			return cmp.Or(err, ErrUnknown)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

func formatOfText(name string, start []byte, all io.Reader, l scan.Limits) (*format, error) {
	head := scan.NewHead(name, start)
	if found := firstMatch(head); found != nil {
		return found, nil
	}
	if !bytes.HasPrefix(head.Text, []byte("{")) {
		return nil, unrecognized(head, name)
	}
	found, err := formatByKey(head, all, l)
	if err != nil {
		return nil, unrecognizedJSON(head, name, start, err)
	}
	return found, nil
}

func firstMatch(head *scan.Head) *format {
	for i := range formatTable {
		if formatTable[i].matches(head) {
			return &formatTable[i]
		}
	}
	return nil
}

// formatByKey reads as far as the first top-level key that some format knows.
func formatByKey(head *scan.Head, text io.Reader, l scan.Limits) (*format, error) {
	tokens, unknown := scan.NewJSON(text, l), ErrUnknown
	for {
		token, err := tokens.Next()
		if err != nil {
			return nil, err
		}
		if tokens.StackDepth() == 0 {
			return nil, unknown
		}
		if _, length := tokens.StackIndex(1); tokens.StackDepth() == 1 && length%2 == 1 {
			head.JSONKey = token.String()
			if found := firstMatch(head); found != nil {
				return found, nil
			}
			if head.JSONKey == "openapi" {
				return nil, ErrOpenAPI
			}
			if native.IsRolloutKey(head.JSONKey) {
				unknown = ErrRollout
			}
		}
	}
}

func unrecognized(head *scan.Head, name string) error {
	switch meant := meantAsEvidence(name); {
	case len(head.Text) == 0 && meant:
		return errors.New("it is empty, so whatever should have written it did not finish")
	case len(head.Text) == 0:
		return ErrEmpty
	case openAPIInYAML.Match(head.Text):
		return ErrOpenAPI
	case meant && load.IsUnencodedVegeta(head):
		return errors.New(ErrUnencoded.Error()) // its name promised JSON, so it may not be passed over
	case load.IsUnencodedVegeta(head):
		return fmt.Errorf("%w; %w", ErrUnknown, ErrUnencoded)
	case scan.Extension(name) == ".json" && isCutList(head.Text):
		return errors.New("the JSON is cut short")
	case head.XMLRoot != "" || head.Text[0] == '[' && scan.Extension(name) == ".json" || isLooseJSON(head, head.Text):
		return ErrUnknown
	case load.IsCutJMeterHeader(head):
		return errors.New("line 1: the CSV is cut short in its header")
	case xmlStart.Match(head.Text):
		return errors.New("the XML is cut short or broken before its first element")
	case meant:
		return fmt.Errorf("line 1: %w as a %s file does", ErrMisnamed, scan.Extension(name))
	}
	return ErrUnknown
}

func unrecognizedJSON(head *scan.Head, name string, start []byte, err error) error {
	syntax, broken := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case broken && errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the JSON is cut short after %d bytes", syntax.ByteOffset)
	case broken && isLooseJSON(head, start[min(syntax.ByteOffset, int64(len(start))):]):
		return ErrUnknown
	case broken && (meantAsEvidence(name) || bytes.Contains(head.Text, []byte(native.MeasurementsKey))):
		return fmt.Errorf("broken JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	case broken, errors.Is(err, ErrUnknown):
		return ErrUnknown
	}
	return err
}

// isLooseJSON reports whether the text is a tool's settings or data, such as tsconfig.json, given
// the rest of it from where it stops being JSON. With a key of evidence, it is evidence that is broken.
func isLooseJSON(head *scan.Head, rest []byte) bool {
	return looseJSON.Match(rest) && !slices.ContainsFunc(anyKey.FindAllSubmatch(head.Text, -1), func(key [][]byte) bool {
		return firstMatch(&scan.Head{Text: head.Text, JSONKey: string(key[1])}) != nil
	})
}

// isCutList knows a list that ends before it shows its kind, as axe-core's results can.
func isCutList(head []byte) bool {
	const showsKindWithin = scan.HeadBytes / 2
	if head[0] != '[' || len(head) > showsKindWithin {
		return false
	}
	return errors.Is(jsontext.NewDecoder(bytes.NewReader(head)).SkipValue(), io.ErrUnexpectedEOF)
}

func meantAsEvidence(name string) bool {
	// macOS keeps a file's attributes in a binary twin whose name starts with "._".
	return !strings.HasPrefix(path.Base(name), "._") &&
		slices.ContainsFunc(formatTable, func(f format) bool { return slices.Contains(f.extensions, scan.Extension(name)) })
}

// Traffic returns the file if it is a capture of HTTP traffic, and nil if it is anything else.
func Traffic(name string, open Opener) (*File, error) {
	f, err := Recognize(name, open)
	switch {
	case err == nil && (slices.Equal(f.format.Feeds, trafficFamilies) || slices.Equal(f.format.Feeds, rrPairFamilies)):
		return f, nil
	case scan.Extension(name) != ".har":
		return nil, nil
	case err == nil:
		return nil, fmt.Errorf("it is named as a HAR file, but is %s", f.Kind())
	}
	return nil, err
}
