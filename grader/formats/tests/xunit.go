package tests

import (
	"cmp"
	"encoding/xml"
	"regexp"
	"time"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

// xunitSign tells results from the other XML that is about assemblies. A run that died leaves an empty list.
var xunitSign = regexp.MustCompile(`<assembly\s[^<>]*\b(?:test-framework|passed|run-date)\s*=|<test\s[^<>]*\bresult\s*=|<errors\b|<assemblies\b[^<>]*(?:/>|>\s*</assemblies>)`)

// IsXUnit recognizes the XML of xUnit.net.
func IsXUnit(head *scan.Head) bool {
	return (head.XMLRoot == "assemblies" || head.XMLRoot == "assembly") && xunitSign.Match(head.Text)
}

// ReadXUnit sends a case for each test, and a suite error for each error outside the tests.
func ReadXUnit(f *scan.Source, sink *evidence.Sink) error {
	return readDotnet(f, sink, func(r *dotnetReader, root xml.StartElement) error {
		if root.Name.Local == "assembly" {
			return r.xunitAssembly(root)
		}
		return r.elements(r.xunitAssembly)
	}, "assemblies", "assembly")
}

func (r *dotnetReader) xunitAssembly(assembly xml.StartElement) error {
	start, whole := r.tally, evidence.TestCase{}
	nameDotnetTest(&whole, scan.Attr(assembly, "name"), "")
	err := r.elements(func(e xml.StartElement) error {
		switch e.Name.Local {
		case "test":
			return r.xunitCase(e, whole.Suite)
		case "error":
			c := evidence.TestCase{Suite: whole.Suite, Class: scan.Attr(e, "name"), Name: cmp.Or(scan.Attr(e, "type"), failedRun), Outcome: evidence.SuiteError}
			if err := r.failure(&c); err != nil {
				return err
			}
			return r.send(c)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.checkTotals(whole.Suite, tally{count(assembly, "total") - count(assembly, "not-run"), count(assembly, "failed"), count(assembly, "errors")}, start)
}

func (r *dotnetReader) xunitCase(e xml.StartElement, assembly string) error {
	c := evidence.TestCase{
		Name: scan.Attr(e, "name"), Duration: parseDuration(scan.Attr(e, "time"), time.Second),
		File: scan.Attr(e, "source-file"), Line: int(count(e, "source-line")),
	}
	nameDotnetTest(&c, assembly, scan.Attr(e, "type"))
	switch scan.Attr(e, "result") {
	case "Pass":
	case "Skip", "NotRun":
		c.Outcome = evidence.Skipped
	default:
		c.Outcome = evidence.Failed
	}
	err := r.elements(func(inner xml.StartElement) error {
		if inner.Name.Local == "failure" {
			return r.failure(&c)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.send(c)
}
