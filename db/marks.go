package db

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strconv"
	"strings"

	"shipgrade/grader"
)

// markList stores a report's marks in one short column that is far cheaper to read than JSON:
// "family:letter:recorded:role:floor:value:limit", with a space between families.
type markList struct{ marks *[]grader.Mark }

func (l markList) Value() (driver.Value, error) {
	words := make([]string, len(*l.marks))
	for i, m := range *l.marks {
		words[i] = strings.Join([]string{
			string(m.Family), string(m.Letter), string(m.Recorded), string(m.Role), string(m.Floor),
			formatOptional(m.Value), formatOptional(m.Limit),
		}, ":")
	}
	return strings.Join(words, " "), nil
}

func (l markList) Scan(src any) error {
	var text sql.NullString
	if err := text.Scan(src); err != nil {
		return err
	}
	words := strings.Fields(text.String)
	*l.marks = make([]grader.Mark, len(words))
	for i, word := range words {
		if strings.Count(word, ":") != 6 {
			return fmt.Errorf("stored mark %q is damaged", word)
		}
		next := func() (part string) {
			part, word, _ = strings.Cut(word, ":")
			return part
		}
		(*l.marks)[i] = grader.Mark{
			Family: grader.Family(next()), Letter: grader.Letter(next()), Recorded: grader.Letter(next()),
			Role: grader.Role(next()), Floor: grader.Letter(next()), Value: parseOptional(next()), Limit: parseOptional(next()),
		}
	}
	return nil
}

func formatOptional(v *float64) string {
	if v == nil {
		return ""
	}
	return grader.Number(*v)
}

func parseOptional(text string) *float64 {
	if text == "" {
		return nil
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil
	}
	return &v
}
