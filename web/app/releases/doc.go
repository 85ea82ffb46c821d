// Package releases answers `shipgrade gate` and the release page, and lets a member say which jobs builds
// wait for. A release is the decision on one build, and a bundle that decision with all that it was made
// from. Package builds loads the results; the rules are in grader/release.
package releases
