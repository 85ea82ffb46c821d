package openapi

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestASpecOfTooManyValuesIsRefusedBeforeItIsParsed(t *testing.T) {
	const inYAML = maxDelimiters / 2
	half := "openapi: 3.1.0\n#" + strings.Repeat(",", inYAML/2)
	for name, texts := range map[string]map[string]string{
		"a list in JSON":           {"main": `{"a": [` + strings.Repeat("1,", maxDelimiters)},
		"mappings of one key":      {"main": "a: [" + strings.Repeat("a: 1,", inYAML/2)},
		"lines that end in a CR":   {"main": strings.Repeat("-\r", inYAML+1)},
		"lines that end in a NEL":  {"main": strings.Repeat("-\u0085", inYAML+1)},
		"two files that each pass": {"main": half + "\npaths: {$ref: other}", "other": half},
	} {
		_, err := Load("main", func(path string) ([]byte, error) { return []byte(texts[path]), nil })
		if err == nil || !strings.Contains(err.Error(), "limit of three million") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnAnchorReadsTheSameEachTime(t *testing.T) {
	tree, err := new(delimiterBudget).parse([]byte("{? &key [&inner [x]] : y, a: *inner, b: *key, c: &value {d: [e]}, f: *value}"))
	list, value := []any{"x"}, object{"d": []any{"e"}}
	if diff := cmp.Diff(object{"": "y", "a": list, "b": []any{list}, "c": value, "f": value}, tree); err != nil || diff != "" {
		t.Error(err, diff)
	}
}
