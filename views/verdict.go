package views

import (
	"github.com/a-h/templ"

	"shipgrade/grader"
	"shipgrade/views/markup"
)

// toned is any scorecard's verdict: its words, in a tone's colour, beside the icon of a readiness verdict.
func toned(tone string, like grader.Verdict, words string) templ.Component {
	return markup.Component(func(w *markup.Writer) {
		writeIcon(w.HTML(`<span class="verdict `).Text(tone).HTML(`">`), like)
		w.Text(words).HTML(`</span>`)
	})
}

func verdictIcon(v grader.Verdict) templ.Component {
	return markup.Component(func(w *markup.Writer) { writeIcon(w, v) })
}

func writeIcon(w *markup.Writer, v grader.Verdict) {
	const disc = `<circle cx="10" cy="10" r="9"></circle>`
	w.HTML(`<svg class="icon" viewBox="0 0 20 20" aria-hidden="true">`)
	switch v {
	case grader.Ready:
		w.HTML(disc + `<path d="M6 10.4l2.8 2.8L14 7.4">`)
	case grader.NotReady:
		w.HTML(`<rect x="1" y="1" width="18" height="18" rx="4"></rect><path d="M6.8 6.8l6.4 6.4m0-6.4l-6.4 6.4">`)
	case grader.StillGrading:
		w.HTML(disc + `<path d="M10 5.5V10l3 2">`)
	default:
		w.HTML(disc + `<path d="M6.2 10h7.6">`)
	}
	w.HTML(`</path></svg>`)
}
