// Package console is what every command is given: its streams and context, and the exit codes.
package console
