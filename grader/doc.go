// Package grader holds the readiness rules: it turns a run's measurements into a scorecard. It is pure, so the
// same input gives the same scorecard on the command line, on the server, in a preview and a year later.
//
// A family is one of the things that a build is graded on, and a row of the table in family.go. It gets a
// letter from A to F, by rungs (the boundaries of the letters) or by its worst finding. A finding is one
// fault, known from report to report by its key; some put a ceiling on the letter. A family's role says
// whether it blocks, and its floor is the worst letter that passes. An acceptance covers findings until a
// date. A tally sums up a family with and without them. Assess makes the tallies, and Grade decides from them
// alone.
package grader
