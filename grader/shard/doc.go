// Package shard merges the evidence of shards, the parallel jobs that feed one report.
package shard
