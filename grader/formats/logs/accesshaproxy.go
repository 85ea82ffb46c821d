package logs

import (
	"strings"
	"time"

	"shipgrade/grader/evidence"
)

// haproxyAccess reads what follows the time in HAProxy's layouts: names, timers, the status, more
// fields and captured headers, and the request. A TCP connection has three timers and no request.
func haproxyAccess(at time.Time, text string) (evidence.Access, bool) {
	const mostNames, tcpTimers = 4, 3
	for range mostNames + 1 {
		var field string
		field, text, _ = strings.Cut(strings.TrimLeft(text, " "), " ")
		if field == "" || field[0] == '"' {
			break
		}
		timers := strings.Count(field, "/") + 1
		if timers < tcpTimers || strings.Trim(field, "0123456789/+-") != "" {
			continue
		}
		field, text, _ = strings.Cut(text, " ")
		if field == "-1" {
			field = "-"
		}
		status, ok := parseStatus(field)
		request, quoted := haproxyRequest(text)
		if !quoted {
			return evidence.Access{Time: at}, timers == tcpTimers
		}
		return requestAccess(at, request, status), ok
	}
	return evidence.Access{}, false
}

// haproxyRequest returns the first quoted field after the captured headers. HAProxy cuts a long
// line short, and the closing quote with it.
func haproxyRequest(text string) (request string, ok bool) {
	if _, after, captured := strings.Cut(text, `} "`); captured {
		text = ` "` + after
	}
	if request, _, ok = cutRequest(text); !ok {
		_, request, ok = strings.Cut(text, ` "`)
	}
	return request, ok
}
