package coverage

import (
	"encoding/xml"
	"errors"
	"path"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

// IsJaCoCo recognizes JaCoCo's XML.
func IsJaCoCo(head *scan.Head) bool {
	return head.XMLRoot == "report" && holdsAny(head, "//JACOCO//", "<sessioninfo", "<sourcefile", " sourcefilename=")
}

// ReadJaCoCo sends a report for each group, since two modules may each have a file of one path.
func ReadJaCoCo(f *scan.Source, sink *evidence.Sink) error {
	var folder string
	return readXML(f, sink, func(r *report, x *scan.XML, e xml.StartElement) (err error) {
		switch name := e.Name.Local; {
		case name == "line" && above(x, 1) == "sourcefile":
			return r.markJaCoCoLine(e)
		case name == "sourcefile":
			return r.open(path.Join(folder, scan.Attr(e, "name")))
		case name == "package":
			folder = scan.Attr(e, "name")
		case name == "group", name == "report":
			if r.path != "" {
				err = r.send(sink)
			}
			r.Module = scan.Attr(e, "name")
		}
		return err
	})
}

func (r *report) markJaCoCoLine(e xml.StartElement) error {
	covered := scan.Attr(e, "ci")
	switch {
	case covered != "":
	case scan.Attr(e, "mi") != "":
		covered = "0"
	default:
		return errors.New("the line does not say whether it ran: it has neither ci nor mi. Have the tool write Cobertura or lcov")
	}
	return r.mark(scan.Attr(e, "nr"), covered)
}
