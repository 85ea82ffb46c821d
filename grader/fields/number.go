package fields

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

var (
	plainNumber = regexp.MustCompile(`^[+-]?(\d+[.,]?\d*|[.,]\d+)$`)
	// thousands is a number such as 1,500, which is one and a half in much of the world.
	thousands = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$`)
	grouped   = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:,\d{3})+(?:\.\d+|,\d{3})|(?:[\p{Zs}']\d{3})+(?:[.,]\d+)?)$`)
)

// ParseNumber reads a number as people type it: with a decimal point or comma, and with or
// without its unit. Where a comma could also set off thousands that are at most limit, it asks.
func ParseNumber(typed, unit string, limit float64) (float64, error) {
	text := withoutUnit(strings.ToLower(strings.TrimSpace(typed)), unit)
	if grouped.MatchString(text) {
		text = ungrouped(text)
	}
	if !plainNumber.MatchString(text) {
		return 0, errors.New("must be a number, such as 98.5")
	}
	decimal, whole := strings.Replace(text, ",", ".", 1), strings.Replace(text, ",", "", 1)
	if large, _ := strconv.ParseFloat(whole, 64); thousands.MatchString(text) && large <= limit {
		return 0, errors.New("is ambiguous: write " + whole + " or " + decimal)
	}
	value, err := strconv.ParseFloat(decimal, 64)
	if err != nil {
		return 0, errors.New("is too large")
	}
	if value == 0 {
		return 0, nil // not the -0 that would be shown with its sign
	}
	return value, nil
}

// withoutUnit takes "day" for "days", but not "m" for "ms": 5m is five minutes to whoever types it.
func withoutUnit(text, unit string) string {
	bare, ok := strings.CutSuffix(text, unit)
	if !ok && unit != "ms" {
		bare = strings.TrimSuffix(text, strings.TrimSuffix(unit, "s"))
	}
	return strings.TrimSpace(bare)
}

func ungrouped(text string) string {
	if strings.Contains(text, ".") || strings.Count(text, ",") > 1 {
		text = strings.ReplaceAll(text, ",", "")
	}
	return strings.ReplaceAll(strings.Join(strings.Fields(text), ""), "'", "")
}
