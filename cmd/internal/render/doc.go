// Package render writes a result as terminal text, Markdown or JUnit XML. It returns strings, and
// decides nothing. The HTML file is made in views.
package render
