package client

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json"

	"shipgrade/grader/reference"
	"shipgrade/web/app"
)

// Rules returns what a service's next report will be collected and graded with.
func (c *Client) Rules(ctx context.Context, service string) (*app.Rules, error) {
	return call[app.Rules](ctx, c, request{method: http.MethodGet, url: c.base.JoinPath("services", service, "rules")})
}

// SaveProduction stores counts of a service's production traffic. Sending them twice changes nothing.
func (c *Client) SaveProduction(ctx context.Context, service string, counts *reference.Production) (*app.Traffic, error) {
	body, err := json.Marshal(counts)
	if err != nil {
		return nil, err
	}
	return call[app.Traffic](ctx, c, request{method: http.MethodPost, url: c.base.JoinPath("services", service, "production"), body: body})
}
