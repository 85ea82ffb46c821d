package api_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"shipgrade/db"
	"shipgrade/web/api"
	"shipgrade/web/app"
)

// The command line tries again only after a 5xx.
func TestALostDatabaseIsNeverTheFaultOfTheRequest(t *testing.T) {
	for _, beside := range []error{io.ErrUnexpectedEOF, app.ErrUnauthorized} {
		p := api.ProblemOf(errors.Join(db.ErrUnreachable, beside))
		if p.Status != http.StatusServiceUnavailable || strings.Contains(p.Detail, beside.Error()) {
			t.Errorf("beside %q: got %d, %s", beside, p.Status, p.Detail)
		}
	}
}

func TestAFaultThatMayFollowACommitDoesNotSayThatNothingWasStored(t *testing.T) {
	for _, err := range []error{db.ErrUnreachable, errors.New("fsync failed")} {
		if detail := api.ProblemOf(err).Detail; !strings.Contains(detail, "whole or not at all") {
			t.Errorf("%v: got %s", err, detail)
		}
	}
}
