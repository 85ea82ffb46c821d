package scan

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

// XML reads one or more XML documents within the limits. Namespaces are not resolved,
// which is most of what makes it faster than Decoder.Token.
type XML struct {
	dec    *xml.Decoder
	text   *bufio.Reader // what dec reads
	guard  *tagGuard
	limits Limits
	// Open holds the elements that have started and not ended, the root first.
	Open []xml.Name
	// afterEnd is whether the last tag was an end tag, and afterNUL whether a NUL has come since.
	afterEnd, afterNUL bool
	// linesTaken and bytesTaken count what was read in place of the decoder, last when that stood on takenAtLine.
	linesTaken, takenAtLine int
	bytesTaken              int64
	// atRest is whether the last token was an end tag, after which the decoder holds nothing back.
	atRest bool
	// ahead are the tokens of a plain element that are still to be given, the next one last.
	ahead []xml.Token
}

func newXML(t *Text, l Limits) (*XML, error) {
	utf8, err := declaredText(t)
	if err != nil {
		return nil, err
	}
	legal := transform.NewReader(utf8, xmlRepair{})
	guard := &tagGuard{tokenGuard: tokenGuard{r: legal, limit: l.TokenBytes}}
	text := bufio.NewReader(guard)
	dec := xml.NewDecoder(text)
	// Only a later document's declaration gets here, and the first one speaks for the file.
	dec.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return &XML{dec: dec, text: text, guard: guard, limits: l}, nil
}

// EachElement calls take with every start of an element that take itself has not read past.
func (f *Source) EachElement(take func(*XML, xml.StartElement) error) error {
	return f.eachElement("", take)
}

func (f *Source) eachElement(many string, take func(*XML, xml.StartElement) error) error {
	return f.WithText(func(t *Text) error {
		tokens, err := newXML(t, f.Limits)
		for err == nil {
			var token xml.Token
			if token, err = tokens.next(); errors.Is(err, io.EOF) {
				return nil
			}
			switch element := token.(type) {
			case xml.StartElement:
				err = take(tokens, element)
			case xml.EndElement:
				if element.Name.Local == many && len(tokens.Open) > 0 {
					err = tokens.takeRun(many, take)
				}
			}
		}
		return err
	})
}

var xmlDeclaration = regexp.MustCompile(`^\s*<\?xml\s(?:[^>]*?encoding\s*=\s*["']([\w.:-]+)["'])?[^>]*\?>`)

// declaredText applies the XML declaration and drops it, since encoding/xml refuses version 1.1.
func declaredText(t *Text) (io.Reader, error) {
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
func (x *XML) next() (xml.Token, error) {
	token, err := x.rawToken()
	if err != nil {
		return nil, x.explain(err)
	}
	x.guard.start = x.dec.InputOffset() + x.bytesTaken
	if x.hasNULGap(token) {
		return nil, x.At(errors.New("broken XML: there are NUL bytes between elements, so a part of the file is lost"))
	}
	switch token := token.(type) {
	case xml.StartElement:
		if len(token.Attr) > maxAttributes {
			return nil, x.At(errTooManyAttributes)
		}
		x.Open = append(x.Open, token.Name)
		if len(x.Open) > x.limits.Depth {
			return nil, x.At(x.limits.tooDeep())
		}
	case xml.EndElement:
		if len(x.Open) == 0 || x.Open[len(x.Open)-1] != token.Name {
			return nil, x.At(fmt.Errorf("broken XML: </%s> closes no open element", wording.Clip(token.Name.Local, 100)))
		}
		x.Open = x.Open[:len(x.Open)-1]
	case xml.CharData:
		if len(x.Open) == 0 && len(bytes.Trim(token, " \t\r\n\ufeff")) > 0 {
			return nil, x.At(errors.New("broken XML: there is text outside the root element"))
		}
	}
	return token, nil
}

// hasNULGap reports NULs beside an element, which is how a crash leaves a hole in a file. Those in an
// element that holds only text are a program's output.
func (x *XML) hasNULGap(token xml.Token) bool {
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

// Within calls visit with every token that visit itself has not read past, up to the end of the
// element that has just started.
func (x *XML) Within(visit func(xml.Token) error) (err error) {
	for depth := len(x.Open); len(x.Open) >= depth && err == nil; {
		var token xml.Token
		token, err = x.next()
		if err == nil {
			err = visit(token)
		}
	}
	return err
}

// Skip reads to the end of the element that has just started.
func (x *XML) Skip() error { return x.Within(func(xml.Token) error { return nil }) }

func (x *XML) explain(err error) error {
	syntax, broken := errors.AsType[*xml.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF) && len(x.Open) == 0:
		return io.EOF
	case errors.Is(err, io.EOF), broken && strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return x.At(errors.New("the XML is cut short"))
	case broken && strings.HasPrefix(syntax.Msg, "invalid character entity"):
		// The decoder's message quotes the text, which may be part of a secret.
		return x.At(errors.New("broken XML: an & starts no known entity"))
	case broken:
		return x.At(errors.New("broken XML: " + wording.Clip(syntax.Msg, 200)))
	}
	return x.At(err)
}

// At gives an error the current position.
func (x *XML) At(err error) error {
	line, column := x.dec.InputPos()
	if x.bytesTaken > 0 && line == x.takenAtLine { // the decoder's column may be that of an earlier line
		return fmt.Errorf("line %d: %w", line+x.linesTaken, err)
	}
	return fmt.Errorf("line %d, column %d: %w", line+x.linesTaken, column, err)
}

// Attr returns the value of the attribute with a local name, or "".
func Attr(e xml.StartElement, name string) string {
	for i := range e.Attr {
		if e.Attr[i].Name.Local == name {
			return e.Attr[i].Value
		}
	}
	return ""
}
