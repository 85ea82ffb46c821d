// Package pipeline holds the commands that a CI job runs: grade, submit, quality, rollout, record,
// replay, production, gate, verify and config. They reach a server through its API alone.
//
// A destination is where a result is graded: on a server, or in this process. Report files are those
// of --markdown, --junit and --html, which say Not graded until there is a verdict.
package pipeline
