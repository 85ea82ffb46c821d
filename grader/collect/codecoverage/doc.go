// Package codecoverage collects Code coverage: it matches the paths of coverage reports to the
// repository's, and holds their lines to those of the change. Package coverage is about production traffic.
package codecoverage
