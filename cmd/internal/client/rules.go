package client

import (
	"context"
	"net/http"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/reference"
	"shipgrade/web/wire"
)

// Rules returns what a service's next report will be collected and graded with.
func (c *Client) Rules(ctx context.Context, service string) (*wire.Rules, error) {
	return get[wire.Rules](ctx, c, c.base.JoinPath("services", service, "rules"), nil)
}

// SaveProduction stores counts of a service's production traffic. Sending them twice changes nothing.
func (c *Client) SaveProduction(ctx context.Context, service string, counts *reference.Production) (*wire.Traffic, error) {
	r := request{method: http.MethodPost, url: c.base.JoinPath("services", service, "production")}
	return send[*reference.Production, wire.Traffic](ctx, c, r, counts, nil)
}

// Config returns a test config's current version.
func (c *Client) Config(ctx context.Context, name string) (*wire.Config, error) {
	return get(ctx, c, c.base.JoinPath("configs", name), hasVersion)
}

// SaveConfig stores the version after base, which is 0 for a new config.
func (c *Client) SaveConfig(ctx context.Context, base grader.ConfigRef, cfg *config.Config, comment string) (*wire.Config, error) {
	return send(ctx, c, request{method: http.MethodPut, url: c.base.JoinPath("configs", base.Name)}, struct {
		config.Config
		Version int64  `json:"version"`
		Comment string `json:"comment"`
	}{*cfg, base.Version, comment}, hasVersion)
}

func hasVersion(c *wire.Config) bool { return c.Version != 0 }
