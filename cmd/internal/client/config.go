package client

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/web/wire"
)

// Config returns a test config's current version.
func (c *Client) Config(ctx context.Context, name string) (*wire.Config, error) {
	return c.config(ctx, request{method: http.MethodGet, url: c.base.JoinPath("configs", name)})
}

// SaveConfig stores the version after base, which is 0 for a new config.
func (c *Client) SaveConfig(ctx context.Context, base grader.ConfigRef, cfg *config.Config, comment string) (*wire.Config, error) {
	body, err := json.Marshal(struct {
		config.Config
		Version int64  `json:"version"`
		Comment string `json:"comment"`
	}{*cfg, base.Version, comment})
	if err != nil {
		return nil, err
	}
	return c.config(ctx, request{method: http.MethodPut, url: c.base.JoinPath("configs", base.Name), body: body})
}

func (c *Client) config(ctx context.Context, r request) (*wire.Config, error) {
	config, err := call[wire.Config](ctx, c, r)
	if err == nil && config.Version == 0 {
		return nil, errNotShipgrade(c.base)
	}
	return config, err
}
