// Command shipgrade grades a build's evidence and serves the dashboard. The commands are in
// cmd/internal/cli. testdata holds the manual's sample files and a database of each released format.
package main
