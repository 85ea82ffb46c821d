package evidence

import "shipgrade/grader"

// ScanRun is one run of a scanner, whether or not it found anything.
type ScanRun struct {
	Tool string
}

// ScanResult is a problem that a scanner found and that is still open. It leaves out the
// scanner's message and snippets, which quote the secrets that scanners look for.
type ScanResult struct {
	Tool, Rule string
	// Summary is what the rule is about.
	Summary  string
	Severity grader.Severity
	// Place is a file or a URL, and Line is 0 if unknown.
	Place string
	Line  int
}
