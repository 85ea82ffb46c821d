package web

import (
	"bytes"
	"cmp"
	"net/http"
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"shipgrade/views/ui"
	"shipgrade/web/guard"
	"shipgrade/web/once"
)

// render sends a page whole or, if rendering fails, not at all.
func render(c echo.Context, status int, page templ.Component) error {
	buffer := templ.GetBuffer()
	defer templ.ReleaseBuffer(buffer)
	if err := page.Render(c.Request().Context(), buffer); err != nil {
		return err
	}
	text, header := once.Stamp(buffer.Bytes()), c.Response().Header()
	if holdsDraft(text) {
		// Back then returns to the very page that was left, with what was typed and the version that it edits.
		header.Set(echo.HeaderCacheControl, "private, no-cache")
	}
	header.Set(echo.HeaderContentLength, strconv.Itoa(len(text)))
	return c.HTMLBlob(status, text)
}

// holdsDraft reports whether a page has a form that takes some work to fill in.
func holdsDraft(page []byte) bool {
	return hasMark(page, `<te`, `xtarea`) || hasMark(page, `<input type="`, `file"`) || hasMark(page, ` data-dra`, `ft>`)
}

// hasMark looks for a text by its end, since a search stops at each byte like the first, and pages are full of < and space.
func hasMark(page []byte, start, end string) bool {
	for found := true; found; {
		var before []byte
		before, page, found = bytes.Cut(page, []byte(end))
		if found && bytes.HasSuffix(before, []byte(start)) {
			return true
		}
	}
	return false
}

func seeOther(c echo.Context, path string) error { return c.Redirect(http.StatusSeeOther, path) }

// convertAll converts a workflow's list into a view's.
func convertAll[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

// show renders a page, with the reasons in its form if err is a refusal. The page must hold the form
// by pointer, since it reads it only as it is rendered.
func show(c echo.Context, form *ui.Form, err error, page templ.Component) error {
	if err == nil {
		return render(c, http.StatusOK, page)
	}
	status, ok := markRefusal(form, err)
	if !ok {
		return err
	}
	guard.AdviseRetry(c, err)
	// Once the page is sent, all that handleError does with err is to log it if it is a fault.
	return cmp.Or(render(c, status, page), err)
}
