package views

import (
	"github.com/a-h/templ"

	"shipgrade/grader"
	"shipgrade/views/markup"
)

// chip is the one way a family's letter is shown: the letter and a colour, with marks for
// blocking and lifted.
func chip(m grader.Mark) templ.Component {
	return markup.Component(func(w *markup.Writer) { writeChip(w, m, "") })
}

func strip(marks []grader.Mark) templ.Component {
	return markup.Component(func(w *markup.Writer) {
		w.HTML(`<span class="strip">`)
		for _, m := range marks {
			writeChip(w, m, "")
		}
		w.HTML(`</span>`)
	})
}

// chipCells is a family's row of the trend, in which each chip leads to the family's page.
func chipCells(columns []column, family grader.Family) templ.Component {
	return markup.Component(func(w *markup.Writer) {
		for i := range columns {
			w.HTML(`<td>`)
			writeChip(w, markOf(columns[i].Summary, family), columns[i].url)
			w.HTML(`</td>`)
		}
	})
}

// writeChip makes it a link if it is given the address of its report.
func writeChip(w *markup.Writer, m grader.Mark, report string) {
	words := standing(m)
	if report == "" {
		w.HTML(`<span role="img" aria-label="`).Text(words)
	} else {
		w.HTML(`<a href="`).Text(report).HTML(`/families/`).Text(string(m.Family))
	}
	w.HTML(`" class="`).Text(letterClass(m.Letter))
	if m.Blocking() {
		w.HTML(` blocking`)
	} else if m.Role == grader.Off {
		w.HTML(` off`)
	}
	if m.Lifted() {
		w.HTML(` lifted`)
	}
	w.HTML(`" title="`).Text(words).HTML(`">`).Text(glyph(m.Letter))
	if report == "" {
		w.HTML(`</span>`)
	} else {
		w.HTML(`</a>`)
	}
}

// standing words a mark for those who cannot see its chip.
func standing(m grader.Mark) string {
	words := m.Family.Name() + ": " + string(m.Letter)
	if m.Blocking() {
		words += ", blocking"
	} else if m.Role == grader.Off {
		words += ", off"
	}
	if m.Lifted() {
		words += ", lifted from " + string(m.Recorded)
	}
	return words
}

func letterClass(l grader.Letter) string {
	if !l.Graded() {
		return "chip na"
	}
	return "chip l" + string(l)
}

// glyph is what a small chip has room for.
func glyph(l grader.Letter) string {
	if !l.Graded() {
		return dash
	}
	return string(l)
}
