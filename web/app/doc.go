// Package app holds what all workflows share; the packages below it hold the workflows, one for each noun.
//
// A workflow is one thing that someone can do. It checks the permission of its Actor, validates its
// input, and runs in one transaction through View or Update. Pages, the API and the command line call
// the same workflows, through workflows.Set. A function that takes a *db.Tx is a step of a workflow.
// A result is what a build is sent for one scorecard: a report, an iteration or a rollout result.
package app
