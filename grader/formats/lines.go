package formats

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"strings"
)

var (
	errLineCutShort = errors.New("the file ends in the middle of this line; if the line is whole, end it with a line break")
	errBareCR       = errors.New("line 1: the lines end with CR alone; save the file with LF or CRLF")
)

// line is a line of text without its ending.
type line struct {
	text   string
	number int64
	// open marks a last line that has no ending, and so may have been cut short.
	open bool
}

// eachLine calls take with every line of the file, and adds the line's number to an error.
func (f *File) eachLine(take func(line) error) error {
	text, err := f.text()
	if err != nil {
		return err
	}
	defer text.Close()
	var l line
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, min(64<<10, f.limits.tokenBytes)), int(f.limits.tokenBytes))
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
		l.open, searched = true, 0
		return len(data), data, nil
	})
	for scanner.Scan() && scanner.Err() == nil {
		l.text = strings.TrimSuffix(scanner.Text(), "\r")
		l.number++
		if l.number == 1 && l.open && strings.Contains(l.text, "\r") {
			return errBareCR
		}
		if err := take(l); err != nil {
			return fmt.Errorf("line %d: %w", l.number, err)
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return tooLarge(fmt.Sprintf("line %d", l.number+1), f.limits.tokenBytes)
	}
	return scanner.Err()
}

// isLines is false for a document or an archive, whatever it quotes or holds. A log that was
// truncated while open starts with NULs, but has none after them.
func (s *shape) isLines() bool {
	if s.xmlRoot != "" || s.jsonKey != "" {
		return false
	}
	first, _, _ := bytes.Cut(bytes.TrimLeft(s.head, "\x00"), []byte("\n"))
	return bytes.IndexByte(first, 0) < 0 && !opensDocument(string(first))
}

func opensDocument(firstLine string) bool {
	text := strings.TrimSpace(firstLine)
	return text == "[" || strings.HasPrefix(text, "[{") || strings.HasPrefix(text, "{") && !strings.HasSuffix(text, "}")
}

// opensQuotation reports whether a line starts a block of code in Markdown.
func opensQuotation(line string) bool {
	line = strings.TrimLeft(line, " ")
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") && !strings.HasPrefix(line, "~~~~")
}

// EachLine calls take with every line of a text file, without its ending.
func EachLine(open Opener, take func(string) error) error {
	return anyFile(open).eachLine(func(l line) error {
		if strings.IndexByte(l.text, 0) >= 0 {
			return errors.New("it is not text: it holds a NUL byte")
		}
		return take(l.text)
	})
}
