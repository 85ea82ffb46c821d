// Package benchdata gives benchmarks their seed, and databases with a history of any length.
package benchdata
