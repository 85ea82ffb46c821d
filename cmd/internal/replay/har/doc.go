// Package har writes calls to a HAR file that is valid after each, with every credential replaced
// by a placeholder such as {{secret:TOKEN}}. The reader is under grader/formats.
package har
