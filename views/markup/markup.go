// Package markup writes the few elements that a page repeats a thousand times, for which a
// template is too slow.
package markup

import (
	"bytes"
	"context"
	"io"

	"github.com/a-h/templ"
)

// A constant can only be given as a literal, so no user's text can pass for markup.
type constant string

// Writer collects markup.
type Writer struct{ out *bytes.Buffer }

// HTML writes a literal as it is.
func (w *Writer) HTML(html constant) *Writer {
	w.out.WriteString(string(html))
	return w
}

// Text writes text, escaped for an element or a quoted attribute.
func (w *Writer) Text(text string) *Writer {
	w.out.WriteString(templ.EscapeString(text))
	return w
}

// Component renders what a function writes.
type Component func(*Writer)

// Render implements templ.Component.
func (c Component) Render(_ context.Context, to io.Writer) error {
	w := Writer{templ.GetBuffer()}
	defer templ.ReleaseBuffer(w.out)
	c(&w)
	_, err := w.out.WriteTo(to)
	return err
}
