package traffic

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

// maxHeadBytes is for a URL, and again for the headers of a message. Browsers take no longer a URL.
const maxHeadBytes = 2 << 20

var errNotHTTP = errors.New("the request's URL is not http or https")

var (
	urlScheme     = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:`)
	percentEscape = regexp.MustCompile(`%(?:[0-9A-Fa-f]{2})?`)
)

// parseTarget reads a request's URL, absolute or not. Its errors do not quote it, as it may hold a secret.
func parseTarget(raw string) (*url.URL, error) {
	if raw == "" {
		return nil, errors.New("the request has no URL")
	}
	target, err := url.Parse(raw)
	if err != nil {
		if scheme := strings.ToLower(urlScheme.FindString(raw)); scheme != "" && scheme != "http:" && scheme != "https:" {
			return nil, errNotHTTP
		}
		// Clients do send a bare percent sign.
		target, err = url.Parse(percentEscape.ReplaceAllStringFunc(raw, func(escape string) string {
			if escape == "%" {
				return "%25"
			}
			return escape
		}))
	}
	switch {
	case err != nil:
		return nil, errors.New("the request's URL cannot be read")
	case target.Scheme != "" && target.Scheme != "http" && target.Scheme != "https":
		return nil, errNotHTTP
	case len(raw) > maxHeadBytes:
		return nil, scan.TooLarge("the request's URL", maxHeadBytes)
	}
	return target, nil
}

// parseStart reads an ISO 8601 time. One without a zone is taken as UTC.
func parseStart(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", time.DateTime} {
		if start, err := time.Parse(layout, text); err == nil {
			return start.UTC(), nil
		}
	}
	return time.Time{}, errors.New("is not an ISO 8601 time")
}

func checkExchange(e *evidence.Exchange) error {
	switch {
	case e.Method == "":
		return errors.New("the request has no method")
	case e.Status < 0 || e.Status > 999 || e.Status > 0 && e.Status < 100:
		return errors.New("the response's status is not an HTTP status")
	case e.Millis > evidence.MaxMillis:
		return errors.New("the call lasts more than a year")
	}
	return nil
}

func announcesBody(h http.Header) bool {
	length := h.Get("Content-Length")
	return length != "" && length != "0" || h["Transfer-Encoding"] != nil
}
