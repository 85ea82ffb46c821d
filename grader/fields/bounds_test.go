package fields

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json/jsontext"
)

func TestEachBoundOnJSONHoldsFromBothSides(t *testing.T) {
	small := bounds{depth: 4, valueBytes: 12, members: 2, entries: 4}
	for text, want := range map[string]string{
		`{"a":[[[0]]]}`:                     "",
		`{"a":[[[[0]]]]}`:                   "a.0.0.0: the nesting is deeper than the limit of 4 levels",
		`{"a":"0123456789"}`:                "",
		`{"a":"0123456789x"}`:               "a single value is larger than the limit of 12 B",
		`{"a":` + strings.Repeat(" ", 1000): "a single value is larger than the limit of 12 B",
		`{"a":[{},{}],"b":[{},{}]}`:         "",
		`{"a":[{},{},{}]}`:                  "a.2: a list is longer than the limit of 2 entries",
		`{"a":{"a":1,"b":2,"c":3}}`:         "a.c: an object has more than the limit of 2 keys",
		`{"a":[1,2],"b":[3,4]}`:             "",
		`{"a":[1,2],"b":[3,4,5]}`:           "b: the lists together hold more than the limit of 4 entries",
		`{"a":"\"[[[[[:::"}`:                "",
		`{"a":"\\\"[[[[["}`:                 "",
		`{"a":["\\",[[[0]]]]}`:              "the nesting is deeper",
		`{"a":x[[[[[`:                       "broken JSON at byte 5",
	} {
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			err := decodeWithin(small, r, new(map[string]jsontext.Value))
			if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%.40s: got %v, want %q", text, err, want)
			}
		}
	}
}

func TestAHugeKeyIsNotRepeatedInFull(t *testing.T) {
	err := DecodeJSON(strings.NewReader(`{"`+strings.Repeat("é", 1<<16)+`": 1}`), &struct{}{})
	if err == nil || len(err.Error()) > 1000 {
		t.Errorf("got %.100v", err)
	}
}
