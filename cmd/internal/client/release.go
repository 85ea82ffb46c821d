package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/release"
	"shipgrade/web/wire"
)

func (c *Client) ofBuild(service, build, what string) request {
	address := c.base.JoinPath("services", service, what)
	address.RawQuery = url.Values{"build": {build}}.Encode()
	return request{method: http.MethodGet, url: address}
}

// Release returns the decision on a build.
func (c *Client) Release(ctx context.Context, service, build string) (*wire.Release, error) {
	r, err := call[wire.Release](ctx, c, c.ofBuild(service, build, "release"))
	if err == nil && r.Build != build {
		return nil, errNotShipgrade(c.base)
	}
	return r, err
}

// Bundle returns the decision on a build as it is now, and the bundle that holds it as the server
// wrote it: one that a newer server wrote loses nothing on its way to the file.
func (c *Client) Bundle(ctx context.Context, service, build string) (release.Decision, jsontext.Value, error) {
	var head struct {
		Decision release.Decision `json:"decision"`
	}
	text, err := call[jsontext.Value](ctx, c, c.ofBuild(service, build, "bundle"))
	if err != nil {
		return head.Decision, nil, err
	}
	if json.Unmarshal(*text, &head) != nil || head.Decision.Verdict == "" || text.Indent(jsontext.WithIndent("  ")) != nil {
		return head.Decision, nil, errNotShipgrade(c.base)
	}
	return head.Decision, append(*text, '\n'), nil
}
