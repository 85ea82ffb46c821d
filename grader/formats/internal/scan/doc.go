// Package scan reads a file as text, lines, CSV, JSON or XML within limits, and puts the position in its
// errors. It knows no format. A Source is a file, and its Head is the start by which a format is recognized.
package scan
