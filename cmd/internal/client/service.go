package client

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json"

	"shipgrade/grader/reference"
	"shipgrade/web/wire"
)

// Rules returns what a service's next report will be collected and graded with.
func (c *Client) Rules(ctx context.Context, service string) (*wire.Rules, error) {
	return call[wire.Rules](ctx, c, request{method: http.MethodGet, url: c.base.JoinPath("services", service, "rules")})
}

// SaveProduction stores counts of a service's production traffic. Sending them twice changes nothing.
func (c *Client) SaveProduction(ctx context.Context, service string, counts *reference.Production) (*wire.Traffic, error) {
	body, err := json.Marshal(counts)
	if err != nil {
		return nil, err
	}
	return call[wire.Traffic](ctx, c, request{method: http.MethodPost, url: c.base.JoinPath("services", service, "production"), body: body})
}
