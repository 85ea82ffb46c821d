// Package tests reads the results of test runners as test cases. A suite error stands for tests that never
// ran, as when a package did not build. Of the formats in unsupported.go, only the failures are counted.
package tests
