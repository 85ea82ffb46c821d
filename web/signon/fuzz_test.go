package signon

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzClaimsGiveOnlyGroupsThatTheProviderWrote(f *testing.F) {
	f.Add(`{"groups": ["a", "b"], "email": 1}`, "groups")
	f.Add(`{"realm": {"a.b": "admins"}}`, "realm.a.b")
	f.Fuzz(func(t *testing.T, text, name string) {
		var idClaims claims
		if json.Unmarshal([]byte(text), &idClaims) != nil || strings.Contains(text, `\`) {
			return
		}
		for _, group := range append(idClaims.texts(name), idClaims.name()) {
			if group != "" && !strings.Contains(string([]rune(text)), `"`+group+`"`) {
				t.Errorf("%q is not among the claims", group)
			}
		}
	})
}
