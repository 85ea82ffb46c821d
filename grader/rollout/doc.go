// Package rollout decides whether a candidate may replace a baseline. Shadow runs show that the two behave alike,
// a benchmark gate that they perform alike, and a Scorecard makes of both one Verdict: Go, NoGo or Inconclusive.
// A scenario is one shadow run, and a frame one output of it that is compared, such as a line or an HTTP call.
package rollout
