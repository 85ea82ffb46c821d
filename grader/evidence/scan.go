package evidence

import "shipgrade/grader"

// ScanRun is one run of a scanner, whether or not it found anything.
type ScanRun struct {
	Tool string
	// Failed is whether the scanner said that it did not finish. Open counts the results that follow.
	Failed bool
	Open   int
	// SecurityRules and OtherRules say which kinds of rule it lists.
	SecurityRules, OtherRules bool
}

// ScanResult is a problem that a scanner found and that is still open. It leaves out the
// scanner's message and snippets, which quote the secrets that scanners look for.
type ScanResult struct {
	Tool, Rule string
	// Summary is what the rule is about.
	Summary  string
	Severity grader.Severity
	// Security is whether the rule is about security, and IsError whether the result's level is error.
	Security, IsError bool
	// Place is a file or a URL, and Line is 0 if unknown.
	Place string
	Line  int
}
