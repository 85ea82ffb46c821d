// Package sqlshape reduces PostgreSQL statements and their errors to what stays the same from one
// run to the next. A shape is a statement without its literals, comments and spacing, so it holds no data.
package sqlshape
