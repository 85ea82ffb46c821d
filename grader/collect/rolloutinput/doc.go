// Package rolloutinput turns shadow runs, Go benchmarks and Rollout JSON into the evidence of a rollout result.
package rolloutinput
