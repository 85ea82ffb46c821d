package formats

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/transform"

	"shipgrade/grader/wording"
)

// xmlTokens reads one or more XML documents within the limits. Namespaces are not resolved,
// which is most of what makes it faster than Decoder.Token.
type xmlTokens struct {
	dec    *xml.Decoder
	guard  *tagGuard
	limits limits
	open   []xml.Name
	// afterEnd is whether the last tag was an end tag, and afterNUL whether a NUL has come since.
	afterEnd, afterNUL bool
}

func newXMLTokens(t *text, l limits) (*xmlTokens, error) {
	utf8, err := declaredText(t)
	if err != nil {
		return nil, err
	}
	legal := transform.NewReader(utf8, xmlRepair{})
	guard := &tagGuard{tokenGuard: tokenGuard{r: legal, limit: l.tokenBytes}}
	dec := xml.NewDecoder(guard)
	// Only a later document's declaration gets here, and the first one speaks for the file.
	dec.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return &xmlTokens{dec: dec, guard: guard, limits: l}, nil
}

// eachElement calls take with every start of an element that take itself has not read past.
func (f *File) eachElement(take func(*xmlTokens, xml.StartElement) error) error {
	text, err := f.text()
	if err != nil {
		return err
	}
	defer text.Close()
	tokens, err := newXMLTokens(text, f.limits)
	for err == nil {
		var token xml.Token
		if token, err = tokens.next(); errors.Is(err, io.EOF) {
			return nil
		}
		if element, ok := token.(xml.StartElement); ok {
			err = take(tokens, element)
		}
	}
	return err
}

var xmlDeclaration = regexp.MustCompile(`^\s*<\?xml\s(?:[^>]*?encoding\s*=\s*["']([\w.:-]+)["'])?[^>]*\?>`)

// declaredText applies the XML declaration and drops it, since encoding/xml refuses version 1.1.
func declaredText(t *text) (io.Reader, error) {
	head, err := io.ReadAll(io.LimitReader(t, 1024))
	if err != nil {
		return nil, err
	}
	label := ""
	if found := xmlDeclaration.FindSubmatch(head); found != nil {
		label = strings.ToLower(string(found[1]))
		head = append(bytes.Repeat([]byte("\n"), bytes.Count(found[0], []byte("\n"))), head[len(found[0]):]...)
	}
	r := bufio.NewReader(io.MultiReader(bytes.NewReader(head), t))
	// A declaration that was legible byte by byte is not in UTF-16, whatever it says.
	if label == "" || t.decoded() || strings.HasPrefix(label, "utf") {
		return r, nil
	}
	decoded, err := charset.NewReaderLabel(label, r)
	if err != nil {
		return nil, fmt.Errorf("line 1: the encoding %q is not known", label)
	}
	return decoded, nil
}

// next returns the next token, or io.EOF where the text ends with every element closed.
func (x *xmlTokens) next() (xml.Token, error) {
	token, err := x.dec.RawToken()
	if err != nil {
		return nil, x.explain(err)
	}
	x.guard.start = x.dec.InputOffset()
	if x.showsHole(token) {
		return nil, x.at(errors.New("broken XML: there are NUL bytes between elements, so a part of the file is lost"))
	}
	switch token := token.(type) {
	case xml.StartElement:
		if len(token.Attr) > maxAttributes {
			return nil, x.at(errTooManyAttributes)
		}
		x.open = append(x.open, token.Name)
		if len(x.open) > x.limits.depth {
			return nil, x.at(x.limits.tooDeep())
		}
	case xml.EndElement:
		if len(x.open) == 0 || x.open[len(x.open)-1] != token.Name {
			return nil, x.at(fmt.Errorf("broken XML: </%s> closes no open element", wording.Clip(token.Name.Local, 100)))
		}
		x.open = x.open[:len(x.open)-1]
	case xml.CharData:
		if len(x.open) == 0 && len(bytes.Trim(token, " \t\r\n\ufeff")) > 0 {
			return nil, x.at(errors.New("broken XML: there is text outside the root element"))
		}
	}
	return token, nil
}

// showsHole reports NULs beside an element, which is how a crash leaves a hole in a file. Those in an
// element that holds only text are a program's output.
func (x *xmlTokens) showsHole(token xml.Token) bool {
	switch token := token.(type) {
	case xml.StartElement:
		x.afterEnd = false
		return x.afterNUL
	case xml.EndElement:
		x.afterEnd, x.afterNUL = true, false
	case xml.CharData:
		x.afterNUL = x.afterNUL || bytes.Contains(token, []byte(nulSign))
	}
	return x.afterEnd && x.afterNUL
}

// skip reads to the end of the element that has just started.
func (x *xmlTokens) skip() error {
	for depth := len(x.open); len(x.open) >= depth; {
		if _, err := x.next(); err != nil {
			return err
		}
	}
	return nil
}

func (x *xmlTokens) explain(err error) error {
	syntax, broken := errors.AsType[*xml.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF) && len(x.open) == 0:
		return io.EOF
	case errors.Is(err, io.EOF), broken && strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return x.at(errors.New("the XML is cut short"))
	case broken && strings.HasPrefix(syntax.Msg, "invalid character entity"):
		// The decoder's message quotes the text, which may be part of a secret.
		return x.at(errors.New("broken XML: an & starts no known entity"))
	case broken:
		return x.at(errors.New("broken XML: " + wording.Clip(syntax.Msg, 200)))
	}
	return x.at(err)
}

// at gives an error the current position.
func (x *xmlTokens) at(err error) error {
	line, column := x.dec.InputPos()
	return fmt.Errorf("line %d, column %d: %w", line, column, err)
}

func attribute(e xml.StartElement, name string) string {
	for i := range e.Attr {
		if e.Attr[i].Name.Local == name {
			return e.Attr[i].Value
		}
	}
	return ""
}
