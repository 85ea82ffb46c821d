package fields_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"shipgrade/grader/fields"
)

func TestANumberIsReadAsItWasMeant(t *testing.T) {
	for _, c := range []struct {
		typed, unit string
		limit       float64
		want        string // the number, or words of the refusal
	}{
		{"98,5", "%", 100, "98.5"}, {" 98.5 % ", "%", 100, "98.5"}, {",5", "%", 100, "0.5"}, {"98.", "%", 100, "98"},
		{"+3", "", 100, "3"}, {"-3", "", 100, "-3"}, {"-0", "%", 100, "0"},
		{"99,995", "%", 100, "99.995"}, {"0,500", "ms", 1e9, "0.5"}, {"1,5000", "ms", 1e9, "1.5"}, {"1.500", "ms", 1e9, "1.5"},
		{"1,500", "ms", 1499, "1.5"}, {"1,500", "ms", 1500, "is ambiguous: write 1500 or 1.500"},
		{"1,500.5 MS", "ms", 1e9, "1500.5"}, {"1,000,000", "ms", 1e9, "1000000"}, {"1\u202f500,5", "ms", 1e9, "1500.5"}, {"1'500", "ms", 1e9, "1500"},
		{"1 day", "days", 1e9, "1"}, {"14days", "days", 1e9, "14"},
		{strings.Repeat("9", 400), "", 100, "is too large"},
	} {
		value, err := fields.ParseNumber(c.typed, c.unit, c.limit)
		got := strconv.FormatFloat(value, 'f', -1, 64)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%.20q: got %s, want %s", c.typed, got, c.want)
		}
	}
}

func TestWhatIsNotClearlyANumberInItsUnitIsRefused(t *testing.T) {
	for _, typed := range []string{"", "ms", ".", "5m", "2 s", "5%", "5 ms ms", "NaN", "Inf", "1e3", "0x10", "1_000", "9 8", "1,2,3", "1.500,5", "--1", "٩٨"} {
		if value, err := fields.ParseNumber(typed, "ms", 1e9); err == nil {
			t.Errorf("%q was read as %v", typed, value)
		}
	}
}

// A number that is taken is finite, holds the digits that were typed, and reads back as itself.
func FuzzParseNumber(f *testing.F) {
	for _, typed := range []string{"98,5", "98.5 %", "1 500,25", "1,000,000", "-0", ",5%", "1'500"} {
		f.Add(typed)
	}
	significant := func(text string) string {
		return strings.Trim(strings.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return -1
			}
			return r
		}, text), "0")
	}
	f.Fuzz(func(t *testing.T, typed string) {
		value, err := fields.ParseNumber(typed, "%", 100)
		if err != nil {
			return
		}
		shown := strconv.FormatFloat(value, 'f', -1, 64)
		if again, err := fields.ParseNumber(shown, "%", 100); err != nil || again != value || math.IsInf(value, 0) {
			t.Fatalf("%q is shown as %s, which reads as %v, %v", typed, shown, again, err)
		}
		if digits := significant(typed); len(digits) <= 15 && len(typed) < 300 && significant(shown) != digits {
			t.Fatalf("%q was read as %s", typed, shown)
		}
	})
}
