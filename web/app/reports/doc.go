// Package reports reads stored reports: one, a list, a family's findings, or two compared. It also
// finds a report's history, the earlier reports that it is graded against, and locks one for grading.
package reports
