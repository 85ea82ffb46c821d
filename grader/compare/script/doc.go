// Package script plans the replay of a recording: which of its calls, the steps, must wait for which, and which
// values are carried from a response, which issues them, into later requests.
package script
