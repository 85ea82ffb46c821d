// Package sarif reads a scanner's SARIF log as runs and their open results, and decides each result's
// severity and its topic: whether its rule is about security or style.
package sarif
