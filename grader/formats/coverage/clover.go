package coverage

import (
	"cmp"
	"encoding/xml"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

// IsClover recognizes Clover's XML, whose root element is also Cobertura's.
func IsClover(head *scan.Head) bool { return head.XMLRoot == "coverage" && holdsAny(head, "<project") }

// ReadClover takes the statements and conditions of the project, and none of its tests.
func ReadClover(f *scan.Source, sink *evidence.Sink) error {
	return readXML(f, sink, func(r *report, x *scan.XML, e xml.StartElement) error {
		switch name := e.Name.Local; {
		case len(x.Open) < 2 || x.Open[1].Local != "project":
		case name == "file":
			return r.open(cmp.Or(scan.Attr(e, "path"), scan.Attr(e, "name")))
		case name != "line" || above(x, 1) != "file" || scan.Attr(e, "type") == "method":
		case scan.Attr(e, "count") != "":
			return r.mark(scan.Attr(e, "num"), scan.Attr(e, "count"))
		default:
			return r.mark(scan.Attr(e, "num"), scan.Attr(e, "truecount"), scan.Attr(e, "falsecount"))
		}
		return nil
	})
}
