package tests

import (
	"encoding/xml"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

// junitRunner is a program whose reports depart from what JUnit XML usually means.
type junitRunner struct {
	// countsAssertions and countsSubtests are whether its header counts those, which get no case of their own.
	countsAssertions, countsSubtests bool
	// countsFiltered is whether a suite's header counts the tests that a filter left out.
	countsFiltered bool
	// listsEmptySuites is whether it writes a suite for a package or class that has no tests.
	listsEmptySuites bool
	// timesFiles is whether each file that it finished has a time above 0.
	timesFiles bool
	repeats    evidence.Repeats
}

// pytestHeader is the order of pytest's attributes, by which it is known when its suite was renamed.
var pytestHeader = []string{"name", "errors", "failures", "skipped", "tests", "time", "timestamp", "hostname"}

// runnerOf knows a runner by a suite's header. Without a sign, the suite has its parent's.
func runnerOf(e xml.StartElement, parent junitRunner) junitRunner {
	name := scan.Attr(e, "name")
	named := func(a xml.Attr, name string) bool { return a.Name.Local == name }
	switch {
	case name == "pytest", name == "pytest tests", slices.EqualFunc(e.Attr, pytestHeader, named):
		return junitRunner{countsSubtests: true, repeats: evidence.OneTest}
	case scan.Attr(e, "hostname") == "tbd", scan.Attr(e, "doctest_version") != "": // Catch2, doctest
		return junitRunner{countsAssertions: true}
	case name == "Mocha Tests", name == "Root Suite":
		return junitRunner{countsFiltered: true}
	case name == "vitest tests":
		return junitRunner{timesFiles: true}
	case strings.Contains(scan.Attr(e, "noNamespaceSchemaLocation"), "surefire"):
		return junitRunner{listsEmptySuites: true}
	}
	return parent
}

// property keeps no property's value, since that may be a secret.
func (s *junitSuite) property(e xml.StartElement) error {
	switch scan.Attr(e, "name") {
	case "go.version":
		s.runner = junitRunner{listsEmptySuites: true, repeats: evidence.Reruns}
	case "result":
		s.succeeded = scan.Attr(e, "value") == "Success" // NUnit's verdict on the run
	}
	return nil
}
