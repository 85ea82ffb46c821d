// Package axe reads axe-core's accessibility results as an audit of each page and its violations.
package axe
