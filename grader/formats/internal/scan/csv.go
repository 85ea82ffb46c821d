package scan

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"shipgrade/grader/wording"
)

const (
	// maxTitleLines is how many lines may stand above a table.
	maxTitleLines = 10
	// maxRowDelimiters bounds a row's memory, which is far more for each field than the byte that starts it.
	maxRowDelimiters = 2_000_000
)

// csvTable is how a file of delimited rows is laid out.
type csvTable struct {
	delimiter rune
	// offset and titleLines measure what stands above the first row.
	offset, titleLines int
}

// tableStart reports whether a row, which may be cut short, is the first of a kind of table.
// Titled is whether text stands above it, other than Excel's line that names the delimiter.
type tableStart func(row []string, titled bool) bool

var excelDelimiter = regexp.MustCompile(`(?i)^"?sep=.`)

// findTable looks for a table's first row in the first lines of a text.
func findTable(head []byte, starts tableStart) (csvTable, bool) {
	var table csvTable
	titled, tried := false, 0
	for line := range bytes.Lines(head) {
		if text := string(bytes.TrimSpace(line)); text != "" && !excelDelimiter.MatchString(text) {
			tried++
			if tried > maxTitleLines+1 || OpensCodeBlock(text) {
				break
			}
			for _, table.delimiter = range delimiterCandidates(text) {
				if row, _ := newCSVRows(bytes.NewReader(head[table.offset:]), table.delimiter).Read(); starts(row, titled) {
					return table, true
				}
			}
			titled = true
		}
		table.offset, table.titleLines = table.offset+len(line), table.titleLines+1
	}
	return csvTable{}, false
}

// HasTable reports whether the text is lines among whose first a table starts.
func (head *Head) HasTable(starts tableStart) bool {
	if !head.IsLines() {
		return false
	}
	_, found := findTable(head.Text, starts)
	return found
}

// delimiterCandidates returns what may be the delimiter of a line, since JMeter allows any.
func delimiterCandidates(line string) (signs []rune) {
	const most = 12
	for _, sign := range line[:min(len(line), 200)] {
		if !unicode.IsLetter(sign) && !unicode.IsDigit(sign) && !slices.Contains(signs, sign) && len(signs) < most {
			signs = append(signs, sign)
		}
	}
	return signs
}

func newCSVRows(text io.Reader, delimiter rune) *csv.Reader {
	rows := csv.NewReader(text)
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord = delimiter, -1, true
	rows.TrimLeadingSpace = !unicode.IsSpace(delimiter)
	return rows
}

// EachRow calls take with every row of the file's table that is not blank, and adds the line's
// number to an error.
func (f *Source) EachRow(starts tableStart, take func(row []string) error) error {
	return f.WithStart(func(head []byte, all io.Reader) error { return scanRows(head, all, f.Limits.TokenBytes, starts, take) })
}

func scanRows(head []byte, all io.Reader, limit int64, starts tableStart, take func(row []string) error) error {
	if rows := bytes.TrimSpace(head); bytes.ContainsRune(rows, '\r') && !bytes.ContainsRune(rows, '\n') {
		return errBareCR
	}
	table, _ := findTable(head, starts)
	_, _ = io.CopyN(io.Discard, all, int64(table.offset)) // the title is in the head, which was read
	guard := &rowGuard{
		tokenGuard: tokenGuard{r: all, limit: limit},
		delimiter:  []byte(string(table.delimiter)),
	}
	rows := newCSVRows(guard, table.delimiter)
	for line := 0; ; guard.start, guard.delimiters = rows.InputOffset(), 0 {
		row, err := rows.Read()
		switch broken, isBroken := errors.AsType[*csv.ParseError](err); {
		case errors.Is(err, io.EOF):
			return nil
		case isBroken:
			line, err = broken.StartLine, fmt.Errorf("the CSV is cut short or broken: %w", broken.Err)
		case err != nil:
			line++
		case slices.ContainsFunc(row, func(field string) bool { return strings.TrimSpace(field) != "" }):
			line, _ = rows.FieldPos(0)
			err = take(row)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", table.titleLines+line, err)
		}
	}
}

// rowGuard bounds a row's fields as well as its bytes.
type rowGuard struct {
	tokenGuard
	delimiter  []byte
	delimiters int
}

func (g *rowGuard) Read(p []byte) (int, error) {
	n, err := g.tokenGuard.Read(p)
	g.delimiters += bytes.Count(p[:n], g.delimiter)
	if g.delimiters > maxRowDelimiters {
		return 0, LimitError("the row holds more than the limit of " + wording.Plural(maxRowDelimiters, "delimiter"))
	}
	return n, err
}
