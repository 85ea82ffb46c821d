package evidence

import "shipgrade/grader"

// ScanIncomplete is the check or rule under which a scanner's own error counts.
const ScanIncomplete = "scan_incomplete"

// ScanRun is one run of a scanner, whether or not it found anything.
type ScanRun struct {
	Tool string
	// Failed is whether the scanner reported an error, so that the results which follow may not be all.
	Failed bool
	// SecurityRules and OtherRules say which kinds of rule it lists.
	SecurityRules, OtherRules bool
	// LintOnly is whether it is a linter that shows no sign of having looked at security.
	LintOnly bool
}

// ScanResult is a problem that a scanner found and that is still open. It leaves out the
// scanner's message and snippets, which quote the secrets that scanners look for.
type ScanResult struct {
	Tool, Rule string
	// Summary is what the rule is about.
	Summary  string
	Severity grader.Severity
	// FormerSeverity is the one that rules version 1 gives it, which stored acceptances may name.
	FormerSeverity grader.Severity
	// Security is whether the rule is known to be about security, and Style whether it is known not to be.
	Security, Style bool
	// Secret is whether a secret scanner found it, and made more than a note of it.
	Secret bool
	// IsError is whether the result's level is error.
	IsError bool
	// Place is a file or a URL, and Line is 0 if unknown.
	Place string
	Line  int
}
