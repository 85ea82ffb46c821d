package wire

import (
	"net/http"
	"strconv"
	"time"
)

// RetryAfter returns how long a reply asks its caller to wait, if it does. A date is counted from
// the reply's own Date, since the two clocks may differ, or else from now.
func RetryAfter(header http.Header, now time.Time) (wait time.Duration, asked bool) {
	value := header.Get("Retry-After")
	seconds, err := strconv.ParseUint(value, 10, 32)
	if err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0, false
	}
	if sent, err := http.ParseTime(header.Get("Date")); err == nil {
		now = sent
	}
	return max(until.Sub(now), 0), true
}
