package issued

import (
	"net/http"
	"slices"
	"strings"

	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/endpoint"
	"shipgrade/grader/evidence"
)

// IDs holds what the writes of one run answered with and endpoint.Fold would keep. Its zero value holds none.
type IDs struct {
	// segments is true for an id, and false for a segment that a caller knew by itself.
	segments map[string]bool
}

// Fold replaces by {id} each segment of a call's path that an earlier call gave out, and then learns from this one.
func (s *IDs) Fold(e *evidence.Exchange) (escapedPath string) {
	if s.segments == nil {
		s.segments = map[string]bool{}
	}
	segments := strings.Split(e.URL.EscapedPath(), "/")
	for i, segment := range segments {
		if s.segments[segment] {
			segments[i] = "{id}"
		} else if e.Status < http.StatusBadRequest {
			s.add(segment, false)
		}
	}
	if e.Status/100 == 2 && e.Method != http.MethodGet {
		s.learn(e)
	}
	return strings.Join(segments, "/")
}

func (s *IDs) add(segment string, isID bool) {
	if _, known := s.segments[segment]; !known && segment != "" && endpoint.Fold(segment) == "/"+segment {
		s.segments[strings.Clone(segment)] = isID
	}
}

func (s *IDs) learn(e *evidence.Exchange) {
	request, body := payload.RequestOf(e), payload.TextOrDigest(e.Response.Body)
	location := payload.Header{Name: "Location", Value: e.Response.Header.Get("Location")}
	given := append(payload.ResponseLeaves(string(body), "", "", ""), payload.HeaderLeaves(location)...)
	given = slices.DeleteFunc(given, func(l payload.Leaf) bool {
		_, known := s.segments[l.Text]
		return known || l.Kind != payload.Text || !payload.IsOpaque(l.Text) && (!l.At.IsID() || !payload.MayBeShortID(l.Text)) || endpoint.IsIdentifier(l.Text)
	})
	if len(given) == 0 || payload.EffectOf(&request, e.Status, body) <= payload.Searches {
		return
	}
	sent := map[string]bool{}
	for _, l := range request.Leaves("") {
		sent[l.Text] = true
	}
	for _, l := range given {
		s.add(l.Text, !sent[l.Text])
	}
}
