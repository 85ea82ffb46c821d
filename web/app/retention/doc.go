// Package retention drops the old results that nothing needs. A pass makes a plan for each service in a
// read transaction, then drops in short write transactions, each of which first brings the plan up to date.
package retention
