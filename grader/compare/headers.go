package compare

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/payload"
)

// CheckHeaderChanged is the check of a Difference whose field is the name of a response header.
const CheckHeaderChanged = "header_changed"

// lifetimeSlack is how far two lifetimes may differ, as a service counts them from its clock.
const lifetimeSlack = 2 * time.Second

// headers compares the response headers that are behaviour.
func (d *diff) headers() {
	if d.ours.Status != d.theirs.Status || d.ours.Behaviour == d.theirs.Behaviour && !d.ids.anyDiffers {
		return
	}
	ours, theirs := d.ours.BehaviourHeaders(), d.theirs.BehaviourHeaders()
	names := slices.AppendSeq(slices.Collect(maps.Keys(ours)), maps.Keys(theirs))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if (ours[name] == nil || theirs[name] == nil) && !d.absenceCounts(name, ours[name] == nil) {
			continue
		}
		d.path = append(d.path, step{kind: headerStep, key: name})
		if name == payload.SetCookie {
			d.cookies(ours[name], theirs[name])
		} else {
			d.directives(name, payload.Directives(name, ours[name]), payload.Directives(name, theirs[name]))
		}
		d.path = d.path[:len(d.path)-1]
	}
}

// absenceCounts reports whether it is the service's doing that only one of the calls has a header.
func (d *diff) absenceCounts(name string, added bool) bool {
	switch {
	case !d.ours.HeadersKnown || !d.theirs.HeadersKnown:
		return false
	case name == "Etag" || name == "Last-Modified":
		// A server may drop these when it compresses, as it did for the recorded client.
		return !added
	case name == "Content-Type":
		return d.ours.Status != http.StatusNoContent && d.ours.Status != http.StatusNotModified
	}
	return true
}

// cookies compares the attributes of each cookie that the recorded answer sets. One that is no longer
// set counts only after a write, since reads renew cookies by the clock, and browsers export captures without any.
func (d *diff) cookies(ours, theirs []string) {
	replayed := map[string][][]string{}
	for _, header := range theirs {
		cookie := payload.CookieDirectives(header)
		replayed[cookie[0]] = append(replayed[cookie[0]], cookie)
	}
	for _, header := range ours {
		cookie := payload.CookieDirectives(header)
		if same := replayed[cookie[0]]; len(same) > 0 {
			d.directives(payload.SetCookie, cookie, same[0])
			replayed[cookie[0]] = same[1:]
		} else if !d.ours.Reads() && d.replayed.ShowsCookies {
			d.directives(payload.SetCookie, cookie, nil)
		}
	}
}

func (d *diff) directives(name string, ours, theirs []string) {
	if d.ignoredHere() {
		if !slices.Equal(ours, theirs) {
			d.excuse(Ignored)
		}
		return
	}
	var v verdict
	if len(ours) != len(theirs) {
		v = d.withNoise(changed, payload.Leaf{Text: strings.Join(ours, "; "), Kind: payload.Text}, strings.Join(theirs, "; "))
	}
	for i := 0; i < len(ours) && len(ours) == len(theirs) && !v.fails; i++ {
		d.path = append(d.path, step{kind: chunkStep, key: ours[0], index: i})
		if one := d.directive(name, ours[i], theirs[i]); one != (verdict{}) {
			v = one
		}
		d.path = d.path[:len(d.path)-1]
	}
	d.recordVerdict(v, CheckHeaderChanged, shownHeader(ours), shownHeader(theirs))
}

func shownHeader(directives []string) *payload.Value {
	if len(directives) == 0 {
		return nil
	}
	return &payload.Value{Kind: payload.Document, Text: strings.Join(directives, "; ")}
}

func (d *diff) directive(name, recorded, replayed string) verdict {
	if recorded != replayed {
		if a, ok := lifetime(recorded, d.ours.Call); ok {
			if b, ok := lifetime(replayed, d.theirs.Call); ok && a > 0 == (b > 0) && (a-b).Abs() <= lifetimeSlack {
				return verdict{reason: Time}
			}
		}
		replayed = withOrigin(replayed, d.theirs.Origin, d.ours.Origin)
	}
	if !strings.HasSuffix(name, "Location") && name != "Link" && recorded == replayed {
		return verdict{}
	}
	at := payload.Location{Owner: d.ours.Resource, Key: name}
	return d.judge(payload.Leaf{Text: recorded, At: at, Slot: payload.Hash(0, d.ours.Name, name), Kind: payload.Text, Part: payload.InHeader}, replayed)
}

// lifetime reads for how long a directive lets an answer or a cookie be kept. One that ends by the time of the call is 0.
func lifetime(directive string, c *callstore.Call) (time.Duration, bool) {
	if text, isAge := strings.CutPrefix(directive, "max-age="); isAge {
		seconds, err := strconv.ParseInt(text, 10, 32)
		return time.Duration(seconds) * time.Second, err == nil
	}
	end, err := http.ParseTime(strings.TrimPrefix(directive, "expires="))
	return max(end.Sub(time.UnixMicro(c.End)), 0), err == nil && c.HasStart
}

// withOrigin makes the links to one origin, also those within a query, read as links to another.
func withOrigin(text, from, to string) string {
	if from == "" || to == "" || from == to {
		return text
	}
	return strings.NewReplacer(from, to, url.QueryEscape(from), url.QueryEscape(to)).Replace(text)
}
