// Package gobench reads the output of go test -bench for the Rollout scorecard.
package gobench
