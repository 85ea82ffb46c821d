// Package tests stores which tests each report ran, and answers what a job's recent reports show of
// them: the Tests tab, a test's page, and the line beside a failed test. Package testhistory has the rules.
package tests
