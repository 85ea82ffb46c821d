package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"shipgrade/grader/wording"
)

const (
	// patience bounds all that is spent on a comment. It outlasts a rate limit of a minute.
	patience = 90 * time.Second
	maxTries = 4
	// perPage is the most that either forge gives.
	perPage  = 100
	maxPages = 100
)

// ErrOutdated says that the comment was left alone.
var ErrOutdated = errors.New("the pull request's comment is about a newer commit")

// An author is a GitHub user, who has a login, or a GitLab one.
type author struct {
	Login    string `json:"login"`
	Username string `json:"username"`
}

// A comment has the members of both forges.
type comment struct {
	ID     int64  `json:"id"`
	Body   string `json:"body"`
	User   author `json:"user"`
	Author author `json:"author"`
}

// A version is the commit that a comment is about, and the pipeline that wrote it. Pipelines count upwards.
type version struct {
	commit   string
	pipeline uint64
}

func newVersion(commit, pipeline string) version {
	number, _ := strconv.ParseUint(pipeline, 10, 64) // 0 is older than any
	return version{wording.Digest(commit), number}
}

// A marker is a comment's first line. It counts only there, where no text from evidence stands.
func marker(key string, v version) string {
	return fmt.Sprintf("<!-- shipgrade %s %s %d -->\n", key, v.commit, v.pipeline)
}

var markerLine = regexp.MustCompile(`^<!-- shipgrade ([0-9a-f]+) ([0-9a-f]+) ([0-9]+) -->`)

func parseMarker(body string) (key string, v version) {
	if m := markerLine.FindStringSubmatch(body); m != nil {
		key, v.commit = m[1], m[2]
		v.pipeline, _ = strconv.ParseUint(m[3], 10, 64)
	}
	return key, v
}

// Keep makes the text the pull request's one comment on a subject. It tries again after a rate limit
// or an outage, each time from the search, so that an answer that was lost leaves no second comment.
func (f *Forge) Keep(ctx context.Context, subject, text string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	deadline, _ := ctx.Deadline()
	var last error
	_, _ = backoff.Retry(ctx, func() (none struct{}, _ error) {
		last = f.keep(ctx, wording.Digest(subject), text)
		r, refused := errors.AsType[*refusal](last)
		_, lost := errors.AsType[unreachable](last)
		switch {
		case last == nil || lost:
			return none, last
		case !refused || !r.limited && r.status < http.StatusInternalServerError || r.wait > time.Until(deadline):
			return none, backoff.Permanent(last)
		case r.wait > 0:
			return none, &backoff.RetryAfterError{Duration: r.wait}
		}
		return none, last
	}, backoff.WithMaxTries(maxTries))
	if isDenied(last) || errors.Is(last, errNoToken) {
		return fmt.Errorf("%w. %s", last, f.help)
	}
	return last
}

func (f *Forge) keep(ctx context.Context, key, text string) error {
	pull, err := f.dialect.locate(ctx, &f.api)
	if err != nil {
		return err
	}
	own, err := f.ownComments(ctx, pull, key)
	if err != nil {
		return err
	}
	body := map[string]string{"body": marker(key, f.version) + text}
	if len(own) == 0 {
		_, _, err = f.call(ctx, http.MethodPost, pull.comments, body)
		return err
	}
	for _, c := range own {
		if err := f.checkNotNewer(ctx, pull, c); err != nil {
			return err
		}
	}
	address := func(c comment) *url.URL { return pull.edits.JoinPath(strconv.FormatInt(c.ID, 10)) }
	if _, _, err := f.call(ctx, pull.editMethod, address(own[0]), body); err != nil {
		return err
	}
	for _, twin := range own[1:] { // from jobs that made the first comment at the same moment
		if _, _, err := f.call(ctx, http.MethodDelete, address(twin), nil); err != nil && !isDenied(err) {
			return err
		}
	}
	return nil
}

// ownComments lists those with the key that the token's user wrote: anyone can copy a marker.
func (f *Forge) ownComments(ctx context.Context, pull pullRequest, key string) (own []comment, err error) {
	var self string
	seen := map[int64]bool{} // a new comment pushes others on to the next page
	for page := 1; page <= maxPages; page++ {
		address := *pull.comments
		address.RawQuery = fmt.Sprintf("per_page=%d&page=%d", perPage, page)
		list, header, err := get[[]comment](ctx, &f.api, &address)
		if err != nil {
			return nil, err
		}
		for _, c := range list {
			if found, _ := parseMarker(c.Body); found != key || seen[c.ID] {
				continue
			}
			if self == "" {
				if self, err = f.dialect.self(ctx, &f.api); err != nil {
					return nil, err
				}
			}
			if self != "" && self == cmp.Or(c.User.Login, c.Author.Username) {
				own, seen[c.ID] = append(own, c), true
			}
		}
		if len(list) < perPage && !strings.Contains(header.Get("Link"), `rel="next"`) && header.Get("X-Next-Page") == "" {
			return own, nil
		}
	}
	return nil, fmt.Errorf("the pull request has over %d pages of comments", maxPages)
}

// checkNotNewer returns ErrOutdated if a comment is about a later commit than the job's. The pull
// request's head tells which is later and, if it is neither or cannot be read, the pipelines' order.
func (f *Forge) checkNotNewer(ctx context.Context, pull pullRequest, c comment) error {
	_, theirs := parseMarker(c.Body)
	if theirs.commit == f.version.commit {
		return nil
	}
	now, _, err := get[struct {
		SHA  string `json:"sha"`
		Head struct {
			SHA string `json:"sha"`
		} `json:"head"`
	}](ctx, &f.api, pull.url)
	if err != nil && !isDenied(err) {
		return err
	}
	head := wording.Digest(cmp.Or(now.Head.SHA, now.SHA))
	if head == theirs.commit || head != f.version.commit && theirs.pipeline > f.version.pipeline {
		return ErrOutdated
	}
	return nil
}
