package sqlshape

import (
	"regexp"
	"strconv"
	"strings"
)

// Value is a literal or a parameter of a statement.
type Value struct {
	// Text is a literal without its quotes, and Null says that it is NULL.
	Text string
	Null bool
	// Parameter is the n of $n, or 0 for a literal.
	Parameter int
	// Start and End are where it stands in the statement, within its quotes if it is Quoted.
	Start, End int
	Quoted     bool
	// Set numbers, from 1, the list after IN or ANY that it is a member of, in which order means nothing.
	Set int
}

// Split takes a statement of PostgreSQL apart. Its outline has no comment, and ? for each string and
// number; the values are all that a shape leaves out, in order. Unlike a shape's lexer it keeps every
// byte of a literal.
func Split(sql string) (outline string, values []Value) {
	var out strings.Builder
	out.Grow(len(sql))
	copied := 0
	for at := 0; at < len(sql); {
		rest := sql[at:]
		length, instead := 1, ""
		switch c := rest[0]; {
		case c == ' ':
		case strings.HasPrefix(rest, "--"):
			length, instead = lengthTo(rest, 2, "\n"), " "
		case strings.HasPrefix(rest, "/*"):
			length, instead = len(rest)-len(afterComment(rest)), " "
		case c == '"':
			length = lengthTo(rest, 1, `"`)
		case c == '\'', len(rest) > 1 && c|0x20 == 'e' && rest[1] == '\'':
			value := quoted(sql, at)
			values, length, instead = append(values, value), min(value.End+1-at, len(rest)), placeholder
		case c == '$' && len(rest) > 1 && isDigit(rest[1]):
			length = 1 + runLength(rest[1:], isDigit)
			number, _ := strconv.Atoi(rest[1:length]) // one that is too large is bound to nothing
			values = append(values, Value{Text: rest[:length], Parameter: number, Start: at, End: at + length})
		case c == '$' && dollarTag(rest) != "":
			tag := dollarTag(rest)
			text, _, _ := strings.Cut(rest[len(tag):], tag)
			values = append(values, Value{Text: text, Start: at + len(tag), End: at + len(tag) + len(text), Quoted: true})
			length, instead = lengthTo(rest, len(tag), tag), placeholder
		case isDigit(c):
			length, instead = runLength(rest, func(c byte) bool { return inName(c) || c == '.' }), placeholder
			values = append(values, Value{Text: rest[:length], Start: at, End: at + length})
		case inName(c):
			length = runLength(rest, func(c byte) bool { return inName(c) || c == '$' })
			if word := rest[:length]; (length == 4 || length == 5) && isOneOf(word, "NULL", "TRUE", "FALSE") {
				values = append(values, Value{Text: strings.ToLower(word), Null: isOneOf(word, "NULL"), Start: at, End: at + length})
			}
		}
		if instead != "" {
			out.WriteString(sql[copied:at])
			out.WriteString(instead)
			copied = at + length
		}
		at += length
	}
	out.WriteString(sql[copied:])
	markSets(sql, values)
	return out.String(), values
}

var (
	opensSet = regexp.MustCompile(`(?i)\b(?:in|any)\s*\(\s*(?:array\s*\[\s*)?e?'?$`)
	// partsMembers is what lies between two members, which may have a cast.
	partsMembers = regexp.MustCompile(`(?i)^'?(?:::\w+)?\s*,\s*e?'?$`)
)

func markSets(sql string, values []Value) {
	for i, from := 0, 0; i < len(values); i++ {
		switch before := sql[max(from, values[i].Start-32):values[i].Start]; {
		case i > 0 && values[i-1].Set > 0 && len(before) == values[i].Start-from && partsMembers.MatchString(before):
			values[i].Set = values[i-1].Set
		case strings.Contains(before, "(") && opensSet.MatchString(before):
			values[i].Set = i + 1
		}
		from = values[i].End
	}
}

// quoted reads the string that starts at a place. Only in E'…' does a backslash escape, and only it and a quote are unescaped.
func quoted(sql string, at int) Value {
	escapes := sql[at] != '\''
	v := Value{Start: at + strings.IndexByte(sql[at:], '\'') + 1, Quoted: true}
	for v.End = v.Start; v.End < len(sql); v.End++ {
		if strings.HasPrefix(sql[v.End:], "''") || escapes && sql[v.End] == '\\' && v.End+1 < len(sql) {
			v.End++
		} else if sql[v.End] == '\'' {
			break
		}
	}
	v.Text = sql[v.Start:v.End]
	if escapes {
		v.Text = unescaper.Replace(v.Text)
	} else {
		v.Text = strings.ReplaceAll(v.Text, "''", "'")
	}
	return v
}

var unescaper = strings.NewReplacer(`''`, `'`, `\'`, `'`, `\\`, `\`)

// dollarTag returns the $tag$ that a text starts with, or "".
func dollarTag(text string) string {
	if end := 1 + runLength(text[1:], inName); end < len(text) && text[end] == '$' {
		return text[:end+1]
	}
	return ""
}

// lengthTo measures a text up to and with the first end after a start, or all of it.
func lengthTo(text string, from int, end string) int {
	if at := strings.Index(text[from:], end); at >= 0 {
		return from + at + len(end)
	}
	return len(text)
}

func runLength(text string, fits func(byte) bool) (n int) {
	for n < len(text) && fits(text[n]) {
		n++
	}
	return n
}

func isDigit(c byte) bool { return c-'0' < 10 }
func inName(c byte) bool  { return isDigit(c) || (c|0x20)-'a' < 26 || c == '_' || c >= 0x80 }
