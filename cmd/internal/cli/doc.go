// Package cli parses the command line, runs the chosen command and returns its exit code. A command
// is a struct of flags with a Run method, and a field of pipeline.Commands or admin.Commands.
package cli
