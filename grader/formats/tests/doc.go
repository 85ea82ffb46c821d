// Package tests reads the results of test runners as test cases. A suite error stands for tests that never
// ran, as when a package did not build. A runner's own format names a test as its JUnit does.
// Of the formats in unsupported.go and unsupportedjson.go, only the failures are counted.
package tests
