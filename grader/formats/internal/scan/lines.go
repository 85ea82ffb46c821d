package scan

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

var errBareCR = errors.New("line 1: the lines end with CR alone; save the file with LF or CRLF")

// Line is a line of text without its ending.
type Line struct {
	Text   string
	Number int64
	// Unterminated marks a last line that has no ending, and so may have been cut short.
	Unterminated bool
}

// EachLine calls take with every line of the file, and adds the line's number to an error.
func (f *Source) EachLine(take func(Line) error) error {
	return f.WithText(func(t *Text) error { return Lines(t, f.Limits.TokenBytes, take) })
}

// Lines is EachLine for a text that is open, with a limit on the bytes of a line.
func Lines(text io.Reader, limit int64, take func(Line) error) error {
	var l Line
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, min(64<<10, limit)), int(limit))
	searched := 0 // keeps a long line from being searched again after every read
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := bytes.IndexByte(data[searched:], '\n'); end >= 0 {
			end, searched = searched+end, 0
			return end + 1, data[:end], nil
		}
		searched = len(data)
		if !atEOF || len(data) == 0 {
			return 0, nil, nil
		}
		l.Unterminated, searched = true, 0
		return len(data), data, nil
	})
	for scanner.Scan() && scanner.Err() == nil {
		l.Text = strings.TrimSuffix(scanner.Text(), "\r")
		l.Number++
		if l.Number == 1 && l.Unterminated && strings.Contains(l.Text, "\r") {
			return errBareCR
		}
		if err := take(l); err != nil {
			return fmt.Errorf("line %d: %w", l.Number, err)
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return TooLarge(fmt.Sprintf("line %d", l.Number+1), limit)
	}
	return scanner.Err()
}

// IsLines is false for a document or an archive, whatever it quotes or holds. A log that was
// truncated while open starts with NULs, but has none after them.
func (head *Head) IsLines() bool {
	if head.XMLRoot != "" || head.JSONKey != "" {
		return false
	}
	first, _, _ := bytes.Cut(bytes.TrimLeft(head.Text, "\x00"), []byte("\n"))
	return bytes.IndexByte(first, 0) < 0 && !OpensDocument(string(first))
}

// OpensDocument reports whether a first line starts a JSON value that goes on past it, or a list.
func OpensDocument(firstLine string) bool {
	text := strings.TrimSpace(firstLine)
	return text == "[" || strings.HasPrefix(text, "[{") || strings.HasPrefix(text, "{") && !strings.HasSuffix(text, "}")
}

// OpensCodeBlock reports whether a line starts a block of code in Markdown.
func OpensCodeBlock(line string) bool {
	line = strings.TrimLeft(line, " ")
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") && !strings.HasPrefix(line, "~~~~")
}
