package comparetest

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"shipgrade/grader/evidence"
)

// RecordedStart is when a recording starts.
func RecordedStart() time.Time { return time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC) }

// ReplayedStart is a day after RecordedStart.
func ReplayedStart() time.Time { return RecordedStart().AddDate(0, 0, 1) }

// Exchange makes a call of a line such as
//
//	POST /carts {"a":1} | Cookie: s=1 => 201 {"id":5} | Location: /carts/5
//
// A body of "?" is one that the capture left out.
func Exchange(start time.Time, line string) *evidence.Exchange {
	request, response, _ := strings.Cut(line, " => ")
	e := &evidence.Exchange{Start: start, Millis: 10}
	e.Method, request, _ = strings.Cut(request, " ")
	target, status := message(&e.Request, request), message(&e.Response, response)
	e.URL, _ = url.Parse(target)
	e.Status, _ = strconv.Atoi(status)
	e.ID, e.RecordedID = e.Response.Header.Get("Pair"), e.Response.Header.Get("Replays")
	return e
}

func message(m *evidence.Message, text string) (firstWord string) {
	parts := strings.Split(text, " | ")
	firstWord, body, _ := strings.Cut(parts[0], " ")
	m.Header = http.Header{}
	for _, h := range parts[1:] {
		name, value, _ := strings.Cut(h, ": ")
		m.Header.Add(name, value)
	}
	if body != "?" {
		m.Body, m.BodyKnown = []byte(body), true
	}
	return firstWord
}
