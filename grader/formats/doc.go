// Package formats recognizes evidence files by their content and reads them as facts.
//
// A format is a row of formatTable: a Kind, a function that recognizes the head of a file, and one that
// sends the file's facts to an evidence.Sink. To add one, write those two functions in one file of the
// package below that holds its subject (tests, traffic, load, logs and so on), and add the row.
package formats
