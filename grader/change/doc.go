// Package change reads a unified diff into the lines that it adds or alters, and tells which of
// them hold code and which files are source that tests should load.
package change
