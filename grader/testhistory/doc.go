// Package testhistory keeps which tests each report ran, compactly, and says what a job's recent reports
// show of one test. Nothing here moves a letter.
//
// A CI job sends Suites. A job's tests are numbered once, in a Catalog, so that a report stores only
// its Results: two bytes for each test. A Window lays the results of recent reports side by side.
// A try is what one pipeline sent of one commit. A test is flaky if it passed on a retry, or failed in
// one try and passed in another of the same commit; one that a later commit mended was broken.
package testhistory
