// Package config reads and validates a test config, the document in which a team sets its rules: every key,
// its default and its limits. Each section has a file. Config.Settings resolves the readiness section into
// what package grader grades with, and Changes words the difference between two configs.
package config
