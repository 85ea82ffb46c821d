package tests

import (
	"cmp"
	"encoding/xml"
	"strings"
	"time"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

// IsNUnit recognizes the results of NUnit 3 and later.
func IsNUnit(head *scan.Head) bool { return head.XMLRoot == "test-run" }

// ReadNUnit sends a case for each test, and a suite error for each suite that failed for a reason of its own.
func ReadNUnit(f *scan.Source, sink *evidence.Sink) error {
	return readDotnet(f, sink, func(r *dotnetReader, e xml.StartElement) error {
		start := r.tally
		if err := r.nunitSuite(e, ""); err != nil {
			return err
		}
		// Unlike total, testcasecount counts the tests that a filter left out.
		return r.checkTotals("", tally{tests: count(e, "total"), failed: count(e, "failed")}, start)
	}, "test-run")
}

func (r *dotnetReader) nunitSuite(e xml.StartElement, assembly string) error {
	start, c := r.tally, evidence.TestCase{Name: scan.Attr(e, "fullname"), Outcome: evidence.SuiteError}
	if scan.Attr(e, "type") == "Assembly" {
		assembly, c.Name = scan.Attr(e, "name"), failedRun
	}
	err := r.elements(func(inner xml.StartElement) error {
		switch inner.Name.Local {
		case "test-suite":
			return r.nunitSuite(inner, assembly)
		case "test-case":
			return r.nunitCase(inner, assembly)
		case "failure", "reason":
			return r.failure(&c)
		}
		return nil
	})
	inside, site, label := r.since(start), scan.Attr(e, "site"), scan.Attr(e, "label")
	failed := strings.HasPrefix(scan.Attr(e, "result"), "Failed") && site != "Parent"
	own := site == "SetUp" || site == "TearDown" || inside.faults() == 0 || label == "Cancelled" && inside.suiteErrors == 0
	if err != nil || label != "Invalid" && (!failed || !own) {
		return err
	}
	nameDotnetTest(&c, assembly, "")
	c.Name, c.Detail = cmp.Or(c.Name, failedRun), cmp.Or(c.Detail, "It failed or was cancelled, and no test shows why.")
	return r.send(c)
}

func (r *dotnetReader) nunitCase(e xml.StartElement, assembly string) error {
	c := evidence.TestCase{Name: scan.Attr(e, "name"), Duration: parseDuration(scan.Attr(e, "duration"), time.Second)}
	// The full name has a fixture's arguments, which classname lacks.
	class, whole := strings.CutSuffix(scan.Attr(e, "fullname"), "."+c.Name)
	if !whole {
		class = scan.Attr(e, "classname")
	}
	nameDotnetTest(&c, assembly, class)
	switch result := scan.Attr(e, "result"); {
	case result == "Passed", result == "Warning":
	case (result == "Skipped" || result == "Inconclusive") && scan.Attr(e, "label") != "Invalid":
		c.Outcome = evidence.Skipped
	default:
		c.Outcome = evidence.Failed
	}
	err := r.elements(func(inner xml.StartElement) error {
		if inner.Name.Local == "failure" || inner.Name.Local == "reason" {
			return r.failure(&c)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.send(c)
}
