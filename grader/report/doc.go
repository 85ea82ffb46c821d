// Package report describes a report, which is one run of a build with its labels, status, evidence and
// scorecard. A summary is the part that lists show, and a timeline is a service's summaries with the events
// between them.
package report
