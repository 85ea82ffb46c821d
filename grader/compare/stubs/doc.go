// Package stubs finds the recorded outbound call or SQL statement that answers a live one, for a mock server. A stub is one recorded
// request with its answers, and a template its text with the times, ids and secrets that may differ left open.
package stubs
