package tests

import (
	"encoding/xml"
	"fmt"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

// dotnetReader is what the readers of TRX, NUnit and xUnit.net share.
type dotnetReader struct {
	*results
	tokens *scan.XML
}

// readDotnet calls read with each root element, all of which must be among roots.
func readDotnet(f *scan.Source, sink *evidence.Sink, read func(*dotnetReader, xml.StartElement) error, roots ...string) error {
	sent, err := newResults(f, sink)
	if err != nil {
		return err
	}
	return f.EachElement(func(tokens *scan.XML, e xml.StartElement) error {
		for _, root := range roots {
			if e.Name.Local == root {
				return read(&dotnetReader{sent, tokens}, e)
			}
		}
		return tokens.At(fmt.Errorf("<%s> follows the test results but is not one", wording.Clip(e.Name.Local, 100)))
	})
}

// elements calls visit for each element inside the one that has just started, at any depth that visit leaves unread.
func (r *dotnetReader) elements(visit func(xml.StartElement) error) error {
	return r.tokens.Within(func(token xml.Token) error {
		if e, ok := token.(xml.StartElement); ok {
			return visit(e)
		}
		return nil
	})
}

// text reads the element that has just started into a trace.
func (r *dotnetReader) text(into *trace) error {
	return r.tokens.Within(func(token xml.Token) error {
		if text, ok := token.(xml.CharData); ok {
			into.add(text)
		}
		return nil
	})
}

// failure reads an element that holds a message and a stack trace, and explains a case by them.
func (r *dotnetReader) failure(c *evidence.TestCase) error {
	var message, stack trace
	err := r.elements(func(e xml.StartElement) error {
		switch strings.ToLower(e.Name.Local) {
		case "message":
			return r.text(&message)
		case "stacktrace", "stack-trace":
			return r.text(&stack)
		}
		return nil
	})
	if c.Outcome >= evidence.Failed {
		explainBy(c, string(message.head), &stack)
	}
	return err
}

// nameDotnetTest names a test as JunitXml.TestLogger does: by its assembly's file, its class, and the rest of its name.
func nameDotnetTest(c *evidence.TestCase, assembly, class string) {
	c.Suite, c.Class = assembly[strings.LastIndexAny(assembly, `/\`)+1:], class
	c.Name = strings.TrimPrefix(c.Name, class+".")
}

func count(e xml.StartElement, attribute string) int64 { return headerNumber(scan.Attr(e, attribute)) }
