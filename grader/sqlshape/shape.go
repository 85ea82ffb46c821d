package sqlshape

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/DataDog/go-sqllexer"
)

const placeholder = "?"

// The lexer takes / # ! for parts of a name, and a comment's start for part of an operator, so
// that `total/100` and `t/*note*/` would keep their text. Spaces part them, and do no harm inside a
// literal or a comment, which are dropped.
var spacer = strings.NewReplacer("*/*", "*/*", "*/", "*/", "/*", " /*", "--", " --", "/", " / ", "#", " #", "!", " !", "\x00", " ")

var digits = regexp.MustCompile(`\d+`)

// Of returns a statement's shape: no comments, one spacing, ? for each literal and parameter, and
// one item for a list of like ones. It is empty for a statement with no SQL.
func Of(sql string) string {
	sql = spacer.Replace(sql)
	w := &writer{}
	for sql != "" {
		sql = w.scan(sql)
	}
	return strings.Trim(string(w.out), "; ")
}

var writeShape = regexp.MustCompile(`(?i)(?:^|; ?|^with .*[()] ?)(?:insert into|update|delete from|merge into|truncate|call) `)

// Writes reports whether the words of a shape say that it changes rows.
func Writes(shape string) bool { return writeShape.MatchString(shape) }

// writer builds a shape token by token.
type writer struct {
	out []byte
	// last is the latest token written, which starts at lastStart, spacing included.
	last      string
	lastStart int
	// operand is whether a sign after last is an operator, and spaced whether white space came after it.
	operand, spaced bool
	lists           []list
}

// list is an open bracket. While it folds, its items so far were all like the first.
type list struct {
	folds           bool
	start, firstEnd int
}

// scan returns what is left after a nested comment, whose end the lexer does not know.
func (w *writer) scan(sql string) string {
	lexer := sqllexer.New(sql, sqllexer.WithDBMS(sqllexer.DBMSPostgres))
	for offset := 0; ; {
		token := lexer.Scan()
		switch token.Type {
		case sqllexer.EOF:
			return ""
		case sqllexer.MULTILINE_COMMENT:
			w.spaced = true
			if strings.Contains(token.Value[2:], "/*") {
				return afterComment(sql[offset:])
			}
		case sqllexer.SPACE, sqllexer.COMMENT:
			w.spaced = true
		default:
			w.token(token)
		}
		offset += len(token.Value)
	}
}

func afterComment(sql string) string {
	for depth := 0; sql != ""; {
		switch {
		case strings.HasPrefix(sql, "/*"):
			sql, depth = sql[2:], depth+1
		case strings.HasPrefix(sql, "*/"):
			sql, depth = sql[2:], depth-1
			if depth == 0 {
				return sql
			}
		default:
			sql = sql[1:]
		}
	}
	return ""
}

func (w *writer) token(t *sqllexer.Token) {
	switch t.Type {
	case sqllexer.NUMBER:
		w.number(t.Value)
	case sqllexer.STRING, sqllexer.INCOMPLETE_STRING:
		if !w.spaced && w.lastIs("E", "B", "X", "N") {
			w.unwrite(len(w.last))
		}
		w.write(placeholder, true)
	case sqllexer.DOLLAR_QUOTED_STRING, sqllexer.DOLLAR_QUOTED_FUNCTION, sqllexer.POSITIONAL_PARAMETER,
		sqllexer.BIND_PARAMETER, sqllexer.SYSTEM_VARIABLE, sqllexer.ERROR:
		w.write(placeholder, true)
	case sqllexer.PUNCTUATION:
		w.punctuation(t.Value)
	case sqllexer.OPERATOR, sqllexer.JSON_OP, sqllexer.WILDCARD, sqllexer.UNKNOWN:
		w.write(t.Value, t.Value == placeholder)
	case sqllexer.QUOTED_IDENT:
		w.word(t.Value)
	default:
		if strings.ContainsAny(t.Value, "?@") {
			t.Value = digits.ReplaceAllString(t.Value, placeholder)
		}
		w.word(t.Value)
	}
}

// number takes a sign or a leading point for part of the literal, unless the sign subtracts or adds.
func (w *writer) number(value string) {
	signed := value[0] == '-' || value[0] == '+'
	switch {
	case signed && w.operand:
		w.write(value[:1], false)
	case !signed && !w.spaced && !w.operand && (w.last == "." || len(w.last) > 1 && strings.HasSuffix(w.last, "-")):
		w.unwrite(1)
	}
	w.write(placeholder, true)
}

// beforeValue are the words after which a sign belongs to a number.
var beforeValue = []string{"SELECT", "WHERE", "AND", "OR", "NOT", "WHEN", "THEN", "ELSE", "BETWEEN", "LIMIT", "OFFSET", "DEFAULT", "TO"}

func (w *writer) word(word string) {
	switch {
	case isOneOf(word, "NULL", "TRUE", "FALSE") && !w.lastIs("IS", "NOT"),
		// Drivers number their savepoints, cursors and prepared statements anew in each run.
		w.lastIs("SAVEPOINT", "RELEASE", "DEALLOCATE", "PREPARE", "EXECUTE", "DECLARE", "CLOSE") && digits.MatchString(word),
		w.lastIs("FROM", "IN") && isOneOf(string(w.out[:bytes.IndexByte(append(w.out, ' '), ' ')]), "FETCH", "MOVE") && digits.MatchString(word):
		w.write(placeholder, true)
	default:
		w.write(word, !isOneOf(word, beforeValue...))
	}
}

func (w *writer) punctuation(mark string) {
	switch mark {
	case "(", "[":
		folds := w.lastIs("IN", "ARRAY")
		w.write(mark, false)
		w.lists = append(w.lists, list{folds: folds, start: len(w.out)})
	case ",":
		w.endItem()
		w.write(mark, false)
	case ")", "]":
		w.endItem()
		w.lists = w.lists[:max(len(w.lists)-1, 0)]
		w.write(mark, true)
	default:
		w.write(mark, false)
	}
}

// endItem drops the item that was just written if it repeats its list's first.
func (w *writer) endItem() {
	if len(w.lists) == 0 {
		return
	}
	switch l := &w.lists[len(w.lists)-1]; {
	case !l.folds:
	case l.firstEnd == 0:
		l.firstEnd = len(w.out)
	case bytes.Equal(w.out[l.start:l.firstEnd], bytes.TrimPrefix(w.out[l.firstEnd:], []byte(", "))):
		w.out = w.out[:l.firstEnd]
	default:
		l.folds = false
	}
}

func (w *writer) write(token string, operand bool) {
	w.lastStart = len(w.out)
	if w.needsSpace(token) {
		w.out = append(w.out, ' ')
	}
	w.out = append(w.out, token...)
	w.last, w.operand, w.spaced = token, operand, false
}

func (w *writer) needsSpace(token string) bool {
	switch token {
	case ")", "]", "[", ",", ";", "::":
		return false
	case ".":
		return w.spaced
	case "(":
		if w.operand && !w.spaced && !w.lastIs("IN", "VALUES") {
			return false
		}
	}
	return len(w.out) > 0 && !w.lastIs("(", "[", "::") && !strings.HasSuffix(w.last, ".")
}

// unwrite takes back the end of the last token, which turned out to begin a literal.
func (w *writer) unwrite(length int) {
	if length < len(w.last) {
		w.out, w.last = w.out[:len(w.out)-length], w.last[:len(w.last)-length]
		return
	}
	w.out = w.out[:w.lastStart]
	w.last = string(w.out[max(len(w.out)-1, 0):])
}

func (w *writer) lastIs(words ...string) bool { return isOneOf(w.last, words...) }

func isOneOf(word string, words ...string) bool {
	return slices.ContainsFunc(words, func(other string) bool { return len(word) == len(other) && strings.EqualFold(word, other) })
}
