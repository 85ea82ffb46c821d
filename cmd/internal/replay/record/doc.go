// Package record stands in front of a service and its dependencies, forwards their calls, and
// writes them to a HAR file.
package record
