package coverage

import (
	"bytes"
	"encoding/xml"
	"errors"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

const maxRoots = 1000

// IsCobertura recognizes Cobertura's XML, which most languages' tools can write.
func IsCobertura(head *scan.Head) bool {
	return head.XMLRoot == "coverage" && holdsAny(head, "<packages", "<sources", " line-rate=")
}

func holdsAny(head *scan.Head, signs ...string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return bytes.Contains(head.Text, []byte(sign)) })
}

// readXML reads a format whose bulk is line elements. Each document is a report of its own.
func readXML(f *scan.Source, sink *evidence.Sink, take func(*report, *scan.XML, xml.StartElement) error) error {
	var r report
	err := f.EachElementAmongMany("line", func(x *scan.XML, e xml.StartElement) (err error) {
		if len(x.Open) == 1 && r.path != "" {
			err = r.send(sink)
		}
		if err == nil {
			err = take(&r, x, e)
		}
		if err != nil {
			return x.At(err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.send(sink)
}

// above returns the name of the element some levels above the one that has just started.
func above(x *scan.XML, levels int) string {
	if levels >= len(x.Open) {
		return ""
	}
	return x.Open[len(x.Open)-1-levels].Local
}

// ReadCobertura takes each class's own lines. Those under its methods repeat them, or are declarations.
func ReadCobertura(f *scan.Source, sink *evidence.Sink) error {
	return readXML(f, sink, func(r *report, x *scan.XML, e xml.StartElement) error {
		switch name := e.Name.Local; {
		case name == "line" && above(x, 2) == "class":
			return r.mark(scan.Attr(e, "number"), scan.Attr(e, "hits"))
		case name == "class":
			return r.open(scan.Attr(e, "filename"))
		case name == "source":
			return r.addRoot(x)
		}
		return nil
	})
}

func (r *report) addRoot(x *scan.XML) error {
	var root []byte
	err := x.Within(func(token xml.Token) error {
		if text, ok := token.(xml.CharData); ok && len(root) <= maxPathBytes {
			root = append(root, text...)
		}
		return nil
	})
	r.Roots = append(r.Roots, plainPath(strings.TrimSpace(string(root))))
	if len(r.Roots) > maxRoots || len(root) > maxPathBytes {
		return errors.New("a report may have at most 1,000 sources, each of at most 4,096 bytes")
	}
	return err
}
