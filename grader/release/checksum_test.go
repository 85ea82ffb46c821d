package release

import "testing"

func TestAChecksumGoesByValuesAndNotByLayout(t *testing.T) {
	sum, err := checksum([]byte(`{"a":{"x":1e-7,"y":100000000000000000000,"z":-0},"b":["é<",2]}`))
	if err != nil {
		t.Fatal(err)
	}
	for text, edited := range map[string]bool{
		`{"sha256": "", "b": ["\u00e9\u003c", 2.0], "a": {"z": 0, "y": 1e+20, "x": 1e-07}}`: false,
		`{"a":{"x":1e-7,"y":100000000000000000000,"z":-0},"b":[2,"é<"]}`:                    true,
		`[]`: true,
	} {
		if got := (&Bundle{Checksum: sum}).Edits([]byte(text)); (got != nil) != edited {
			t.Errorf("%s gave %v", text, got)
		}
	}
}
