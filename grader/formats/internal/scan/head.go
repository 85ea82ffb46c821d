package scan

import (
	"bytes"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
)

// HeadBytes is how much of a file's text its format is recognized by.
const HeadBytes = 64 << 10

// Head is what a format is recognized by.
type Head struct {
	// Text is the start of the text, without leading white space.
	Text []byte
	// XMLRoot is the local name of the root element.
	XMLRoot string
	// JSONKey is each top-level key of the first JSON object in turn.
	JSONKey string
	// Prose marks a file that is named as a document for people, which may quote any log.
	Prose bool
}

var xmlRoot = regexp.MustCompile(`^(?s:\s|<\?.*?\?>|<!--.*?-->|<!(?i:DOCTYPE)[^>\[]*(?:\[.*?\]\s*)?>)*<(?:[\w.-]+:)?([A-Za-z_][\w.-]*)[\s/>]`)

// NewHead takes a file's name and the start of its text.
func NewHead(name string, start []byte) *Head {
	head := &Head{Text: bytes.TrimLeft(start, " \t\r\n"), Prose: IsProse(name)}
	if root := xmlRoot.FindSubmatch(head.Text); root != nil {
		head.XMLRoot = string(root[1])
	}
	return head
}

// WithStart calls read with the start of the file's text, and with all of it from its first byte.
func (f *Source) WithStart(read func(start []byte, all io.Reader) error) error {
	return f.WithText(func(t *Text) error {
		start, err := io.ReadAll(io.LimitReader(t, HeadBytes))
		if err != nil {
			return err
		}
		return read(start, io.MultiReader(bytes.NewReader(start), t))
	})
}

// Extension returns that of a name in lower case, and looks past ".gz".
func Extension(name string) string {
	return path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
}

// IsProse reports whether a name is that of a document for people.
func IsProse(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx", ".rst", ".adoc"}, Extension(name))
}
