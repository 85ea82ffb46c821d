package api

import (
	"encoding/csv"
	"io"
	"net/http"
	"regexp"
	"time"

	"github.com/labstack/echo/v4"

	"shipgrade/web/app"
)

// A column is a heading, and how to fill the cell under it.
type column[T any] struct {
	name string
	cell func(*T) string
}

// byteOrderMark is how Excel tells that a file is UTF-8.
const byteOrderMark = "\ufeff"

// sendCSV streams a list from its top to its end. It holds one page at a time, and no
// transaction while the client reads.
func sendCSV[T any](c echo.Context, name string, columns []column[T], pageAfter func(cursor string) (app.Page[T], error)) error {
	page, err := pageAfter("")
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentType, "text/csv; charset=utf-8")
	c.Response().Header().Set(echo.HeaderContentDisposition, `attachment; filename="`+name+`"`)
	if err := writeCSV(c.Response(), columns, page, pageAfter); err != nil {
		// The status has gone out. Only a broken connection keeps half a file from passing for a whole one.
		c.Error(err)
		panic(http.ErrAbortHandler)
	}
	return nil
}

func writeCSV[T any](w io.Writer, columns []column[T], page app.Page[T], pageAfter func(string) (app.Page[T], error)) error {
	out, header := csv.NewWriter(w), make([]string, len(columns))
	out.UseCRLF = true
	for i := range columns {
		header[i] = columns[i].name
	}
	header[0] = byteOrderMark + header[0]
	for rows := [][]string{header}; ; rows = nil {
		for i := range page.Items {
			row := make([]string, len(columns))
			for j := range columns {
				row[j] = escapeFormulas(columns[j].cell(&page.Items[i]))
			}
			rows = append(rows, row)
		}
		err := out.WriteAll(rows)
		if err != nil || page.Next == "" {
			return err
		}
		if page, err = pageAfter(page.Next); err != nil {
			return err
		}
	}
}

// A cell starts where the text does, and for a spreadsheet that splits on semicolons or tabs,
// and so misreads the quotes, also after one of those or a line break.
var formulaStart = regexp.MustCompile(`((?:^|;|[\t\r\n])[\p{Z}\p{C}"]*)([-=+@＝＋－＠])`)

// escapeFormulas puts an apostrophe wherever a spreadsheet could find the start of a formula.
func escapeFormulas(text string) string {
	return formulaStart.ReplaceAllString(text, "$1'$2")
}

// csvTime writes a time in UTC as spreadsheets read one, which rules out naming its zone.
func csvTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.DateTime)
}
