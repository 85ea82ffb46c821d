// Package testcommand runs the test command, which is what follows "--" on the line of grade or
// submit, and forwards signals to it.
package testcommand
