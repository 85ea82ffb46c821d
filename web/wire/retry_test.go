package wire

import (
	"net/http"
	"testing"
	"time"
)

func TestRetryAfterIsSecondsOrADateByTheSendersClock(t *testing.T) {
	const noon = "Tue, 05 Jan 2027 12:00:00 GMT"
	now := time.Date(2027, 1, 5, 11, 58, 0, 0, time.UTC)
	for _, c := range []struct {
		value, date string
		wait        time.Duration
		asked       bool
	}{
		{"90", noon, 90 * time.Second, true},
		{"0", "", 0, true},
		{"99999999999999999999999", "", 0, false},
		{noon, "", 2 * time.Minute, true},
		{noon, "Tue, 05 Jan 2027 11:50:00 GMT", 10 * time.Minute, true},
		{noon, "Tue, 05 Jan 2027 12:00:01 GMT", 0, true},
		{"", noon, 0, false},
		{"-5", "", 0, false},
		{"soon", "", 0, false},
	} {
		wait, asked := RetryAfter(http.Header{"Retry-After": {c.value}, "Date": {c.date}}, now)
		if wait != c.wait || asked != c.asked {
			t.Errorf("%+v gave %v, %v", c, wait, asked)
		}
	}
}
