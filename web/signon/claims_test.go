package signon

import (
	"encoding/json"
	"slices"
	"testing"
)

func TestGroupsAreReadFromAListAStringOrBelowAnObject(t *testing.T) {
	var said claims
	if err := json.Unmarshal([]byte(`{"groups": ["a", "b"], "one": "a", "realm_access": {"roles": ["c"]},
		"https://id.example/groups": ["d"], "mixed": ["a", 1], "none": null}`), &said); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string][]string{
		"groups": {"a", "b"}, "one": {"a"}, "realm_access.roles": {"c"}, "https://id.example/groups": {"d"},
		"mixed": nil, "none": nil, "none.roles": nil, "missing": nil, "realm_access": nil, "groups.a": nil,
	} {
		if got := said.texts(name); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
