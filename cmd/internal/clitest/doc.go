// Package clitest runs command lines and checks their results, for the packages e2e and bench.
package clitest
