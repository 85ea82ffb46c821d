package scan

import (
	"bytes"
	"encoding/xml"
	"strings"
)

// EachElementAmongMany is EachElement for a file that is mostly runs of empty elements of one name.
// It reads the plain ones itself, several times as fast as the decoder, which still gets all others.
// For an element of that name, take may neither read on nor keep the list of attributes.
func (f *Source) EachElementAmongMany(name string, take func(*XML, xml.StartElement) error) error {
	return f.eachElement(name, take)
}

// takeRun reads plain empty elements from the text that is buffered. It follows an end tag, after
// which the decoder holds nothing back.
func (x *XML) takeRun(name string, take func(*XML, xml.StartElement) error) error {
	buffered, _ := x.text.Peek(x.text.Buffered())
	rest, opening := string(buffered), "<"+name
	e := xml.StartElement{Name: xml.Name{Local: name}, Attr: make([]xml.Attr, 0, maxPlainAttributes)}
	x.Open = append(x.Open, e.Name)
	x.takenAtLine, _ = x.dec.InputPos()
	for {
		space := 0
		for space < len(rest) && (rest[space] == ' ' || rest[space] == '\n' || rest[space] == '\t' || rest[space] == '\r') {
			space++
		}
		tag, plain := strings.CutPrefix(rest[space:], opening)
		if plain {
			e.Attr, tag, plain = plainAttributes(e.Attr[:0], tag)
		}
		if !plain {
			break
		}
		x.linesTaken, rest = x.linesTaken+strings.Count(rest[:space], "\n"), tag
		if err := take(x, e); err != nil {
			return err
		}
	}
	taken, err := x.text.Discard(len(buffered) - len(rest))
	x.Open, x.bytesTaken = x.Open[:len(x.Open)-1], x.bytesTaken+int64(taken)
	x.guard.start += int64(taken)
	return err
}

// rawToken is the decoder's RawToken, but reads a plain empty element that follows an end tag itself, as most of JUnit's cases do.
func (x *XML) rawToken() (token xml.Token, err error) {
	if x.atRest {
		x.takePlain()
	}
	if last := len(x.ahead) - 1; last >= 0 {
		token, x.ahead = x.ahead[last], x.ahead[:last]
	} else {
		token, err = x.dec.RawToken()
	}
	_, x.atRest = token.(xml.EndElement)
	return token, err
}

// takePlain puts ahead the next element and the space before it, if it is plain, empty and buffered.
func (x *XML) takePlain() {
	buffered, _ := x.text.Peek(x.text.Buffered())
	start := len(buffered) - len(bytes.TrimLeft(buffered, " \t\n"))
	end := bytes.IndexByte(buffered, '>') + 1
	if end < start+len("<a/>") || buffered[start] != '<' || buffered[end-2] != '/' {
		return
	}
	tag := string(buffered[start+1 : end])
	name := xml.Name{Local: tag[:strings.IndexFunc(tag, func(r rune) bool { return r < 'a' || r > 'z' })]}
	attributes, _, plain := plainAttributes(make([]xml.Attr, 0, 4), tag[len(name.Local):])
	if !plain || name.Local == "" {
		return
	}
	for i := range attributes { // or a value that is kept would keep its whole tag
		attributes[i].Value = strings.Clone(attributes[i].Value)
	}
	x.ahead = append(x.ahead, xml.EndElement{Name: name}, xml.StartElement{Name: name, Attr: attributes})
	if start > 0 {
		x.ahead = append(x.ahead, xml.CharData(buffered[:start:start]))
	}
	x.takenAtLine, _ = x.dec.InputPos()
	x.linesTaken, x.bytesTaken = x.linesTaken+bytes.Count(buffered[:start], []byte("\n")), x.bytesTaken+int64(end)
	_, _ = x.text.Discard(end) // it is buffered
}

const maxPlainAttributes = 16

// plainAttributes reads the rest of an empty element, if each attribute is a space, a name in
// lower case and a quoted value that needs no decoding.
func plainAttributes(list []xml.Attr, text string) (_ []xml.Attr, rest string, plain bool) {
	for len(text) > 2 && text[0] == ' ' && text[1] != '/' && len(list) < maxPlainAttributes {
		equals := 1
		for equals < len(text) && 'a' <= text[equals] && text[equals] <= 'z' {
			equals++
		}
		end := equals + len(`="`)
		if equals == 1 || !strings.HasPrefix(text[equals:], `="`) {
			return list, "", false
		}
		for ; end < len(text) && text[end] != '"'; end++ {
			if c := text[end]; c < ' ' || c == '&' || c == '<' {
				return list, "", false
			}
		}
		list = append(list, xml.Attr{Name: xml.Name{Local: text[1:equals]}, Value: text[equals+len(`="`) : end]})
		text = text[min(end+1, len(text)):]
	}
	rest, plain = strings.CutPrefix(strings.TrimPrefix(text, " "), "/>")
	return list, rest, plain
}
