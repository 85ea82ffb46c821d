// Package render writes a result as terminal text, Markdown, JUnit XML, or a pull request's comment and annotations.
// It returns strings, and decides nothing. The HTML file is made in views.
package render
