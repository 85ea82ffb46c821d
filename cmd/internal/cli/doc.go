// Package cli parses the command line, runs the chosen command and returns its exit code. A command
// is a struct of flags with a Run method, in admin or pipeline, and a field of Commands.
package cli
