package signon

import (
	"encoding/json"
	"errors"
	"slices"
	"testing"
)

func TestGroupsAreReadFromAListAStringOrBelowAnObject(t *testing.T) {
	var idClaims claims
	if err := json.Unmarshal([]byte(`{"groups": ["a", "b"], "one": "a", "realm_access": {"roles": ["c"]},
		"https://id.example/groups": ["d"], "mixed": ["a", 1], "none": null}`), &idClaims); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string][]string{
		"groups": {"a", "b"}, "one": {"a"}, "realm_access.roles": {"c"}, "https://id.example/groups": {"d"},
		"mixed": nil, "none": nil, "none.roles": nil, "missing": nil, "realm_access": nil, "groups.a": nil,
	} {
		if got := idClaims.texts(name); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestGroupsThatATokenOnlyPointsToAreWithheld(t *testing.T) {
	for token, want := range map[string]bool{
		`{"_claim_names": {"groups": "src1"}}`:                  true,
		`{"hasgroups": true}`:                                   true,
		`{"hasgroups": false}`:                                  false,
		`{"_claim_names": {"address": "src1"}}`:                 false,
		`{"_claim_names": {"groups": "src1"}, "groups": ["a"]}`: false,
		`{}`: false,
	} {
		var idClaims claims
		if err := json.Unmarshal([]byte(token), &idClaims); err != nil || idClaims.withholds("groups") != want {
			t.Errorf("%s: want %v; %v", token, want, err)
		}
	}
}

func TestAnAddressThatIsNotVerifiedIsNoGroup(t *testing.T) {
	const address = `"email": "ada@shop.test"`
	for _, c := range []struct {
		token, info, claim string
		groups             int
	}{
		{address + `, "email_verified": true`, "", "email", 1},
		{address + `, "email_verified": "true"`, "", "email", 1},
		{address, "", "email", 0},
		{address, `"email_verified": true`, "email", 1},
		{address + `, "upn": "ada@shop.test"`, "", "upn", 1},
		{address + `, "email_verified": false`, "", "email", 0},
		{address + `, "email_verified": "false"`, "", "email", 0},
		{address + `, "email_verified": 0`, "", "email", 0},
		{address, `"email_verified": false`, "email", 0},
		{`"email_verified": true`, address + `, "email_verified": false`, "email", 0},
		{`"email_verified": false`, address + `, "email_verified": true`, "email", 0},
		{address + `, "email_verified": false, "upn": "Ada@shop.test"`, "", "upn", 0},
		{address + `, "email_verified": false, "groups": ["staff"]`, "", "groups", 1},
		{`"phone_number": "+1555", "phone_number_verified": false`, "", "phone_number", 0},
	} {
		var idClaims, info claims
		if err := errors.Join(json.Unmarshal([]byte("{"+c.token+"}"), &idClaims), json.Unmarshal([]byte("{"+c.info+"}"), &info)); err != nil {
			t.Fatal(err)
		}
		if idClaims.needUserInfo(c.claim) {
			idClaims.add(info)
		}
		if got := idClaims.groups(c.claim); len(got) != c.groups {
			t.Errorf("%+v gave the groups %q", c, got)
		}
	}
}
