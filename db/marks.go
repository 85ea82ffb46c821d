package db

import (
	"database/sql/driver"
	"fmt"
	"strconv"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/wording"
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
	text, ok := src.(string)
	if !ok {
		return fmt.Errorf("marks are stored as %T", src)
	}
	*l.marks = make([]grader.Mark, strings.Count(text, ":")/6)
	numbers := make([]float64, 2*len(*l.marks))
	var parts [7]string
	n, part, start := 0, 0, 0
	for i := 0; text != "" && i <= len(text); i++ {
		last := i == len(text) || text[i] == ' '
		if !last && text[i] != ':' {
			continue
		} else if last != (part == len(parts)-1) {
			return fmt.Errorf("the stored marks %q are damaged", text)
		}
		parts[part], part, start = text[start:i], part+1, i+1
		if last {
			(*l.marks)[n] = grader.Mark{
				Family: grader.Family(parts[0]), Letter: grader.Letter(parts[1]), Recorded: grader.Letter(parts[2]), Role: grader.Role(parts[3]),
				Floor: grader.Letter(parts[4]), Value: parseOptional(parts[5], &numbers[2*n]), Limit: parseOptional(parts[6], &numbers[2*n+1]),
			}
			n, part = n+1, 0
		}
	}
	return nil
}

func formatOptional(v *float64) string {
	if v == nil {
		return ""
	}
	return wording.Number(*v)
}

func parseOptional(text string, into *float64) *float64 {
	var err error
	if text == "" {
		return nil
	} else if *into, err = strconv.ParseFloat(text, 64); err != nil {
		return nil
	}
	return into
}
