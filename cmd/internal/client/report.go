package client

import (
	"context"
	"net/http"

	"shipgrade/grader"
)

// Report returns a report as it stands.
func (c *Client) Report(ctx context.Context, id string) (*grader.Report, error) {
	report, err := call[grader.Report](ctx, c, request{method: http.MethodGet, url: c.base.JoinPath("reports", id)})
	if err == nil && report.ID != id {
		return nil, errNotShipgrade(c.base)
	}
	return report, err
}
