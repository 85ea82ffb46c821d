// Package grading stores reports and gives them their first grade. A report comes whole, in shards
// that share a run key, or as a running one that sends heartbeats until it is finished.
package grading
