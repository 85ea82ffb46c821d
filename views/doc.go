// Package views holds the pages, as templ templates over typed structs and the grader's own types. It has
// no code of its own. Each area of the site is a package whose name ends in "view", and the config editor is
// configform. They share ui (layout and components), links (addresses) and chart (SVG). None of them reads a
// request or the database: package web fills in their structs.
package views
