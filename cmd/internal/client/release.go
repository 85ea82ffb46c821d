package client

import (
	"context"
	"net/url"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/release"
	"shipgrade/web/wire"
)

func (c *Client) ofBuild(service string, q wire.ReleaseQuery, what string) *url.URL {
	address := c.base.JoinPath("services", service, what)
	address.RawQuery = url.Values{"build": {q.Build}, "commit": {q.Commit}}.Encode()
	return address
}

// Release returns the decision on a build.
func (c *Client) Release(ctx context.Context, service string, q wire.DecisionQuery) (*wire.Release, error) {
	address := c.ofBuild(service, q.ReleaseQuery, "release")
	if q.Findings {
		address.RawQuery += "&findings=true"
	}
	if q.Gate {
		address.RawQuery += "&gate=true"
	}
	return get(ctx, c, address, func(r *wire.Release) bool {
		return r.Build != "" && (r.Build == q.Build || q.Commit != "")
	})
}

// Bundle returns the decision on a build as it is now, and the bundle that holds it as the server
// wrote it: one that a newer server wrote loses nothing on its way to the file.
func (c *Client) Bundle(ctx context.Context, service, build string) (release.Decision, jsontext.Value, error) {
	var head struct {
		Decision release.Decision `json:"decision"`
	}
	text, err := get[jsontext.Value](ctx, c, c.ofBuild(service, wire.ReleaseQuery{Build: build}, "bundle"), nil)
	if err != nil {
		return head.Decision, nil, err
	}
	if json.Unmarshal(*text, &head) != nil || head.Decision.Verdict == "" || text.Indent(jsontext.WithIndent("  ")) != nil {
		return head.Decision, nil, errNotShipgrade(c.base)
	}
	return head.Decision, append(*text, '\n'), nil
}
