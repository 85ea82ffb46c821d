package security

import (
	"testing"

	"shipgrade/grader/evidence"
	"shipgrade/grader/openapi"
	"shipgrade/grader/testkit"
)

func TestRememberingCleanBodiesChangesNoResult(t *testing.T) {
	const token, password = `{"access_token":"` + jwt + `"}`, `{"password":"swordfish"}`
	// Each clean call comes before one that has the same body and is not.
	calls := []*evidence.Exchange{
		exchange("POST /login 200", token), exchange("GET /users 200", token),
		exchange("GET /a 400", password), exchange("GET /a 200", password),
		exchange("GET /a 200", card, "<Content-Type: image/png"), exchange("GET /a 200", card),
		exchange("GET /a 200", "{}"), exchange("GET /a 200", "{}", "<X-Card: "+card),
	}
	clean := NewCleanBodies()
	for range 2 {
		for i, e := range calls {
			found := Inbound(e, openapi.Guard{}, clean)
			testkit.Same(t, string(e.Response.Body), found, inbound(e))
			testkit.Same(t, string(e.Response.Body)+" leaks", len(found), i%2)
		}
	}
	if _, known := clean.has(calls[6]); !known {
		t.Error("a clean body was not remembered")
	}
}
