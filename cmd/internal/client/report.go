package client

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json"

	"shipgrade/grader/report"
	"shipgrade/web/wire"
)

// Report returns a report as it stands.
func (c *Client) Report(ctx context.Context, id string) (*report.Report, error) {
	report, err := call[report.Report](ctx, c, request{method: http.MethodGet, url: c.base.JoinPath("reports", id)})
	if err == nil && report.ID != id {
		return nil, errNotShipgrade(c.base)
	}
	return report, err
}

// Submit stores a report. However often it has to try, the server stores one.
func (c *Client) Submit(ctx context.Context, in *wire.SubmitInput) (*report.Report, error) {
	report, err := postOnce[report.Report](ctx, c, c.base.JoinPath("reports"), in)
	if err == nil && (report.ID == "" || report.Readiness.Verdict == "") {
		return nil, errNotShipgrade(c.base)
	}
	return report, err
}

// Heartbeat tells the server how far a running report is. It tries once, as the next one will do as well.
func (c *Client) Heartbeat(ctx context.Context, id string, progress report.Progress) error {
	body, err := json.Marshal(wire.HeartbeatInput{Progress: &progress})
	if err == nil {
		_, err = attempt[noContent](ctx, c, request{method: http.MethodPost, url: c.base.JoinPath("reports", id, "heartbeat"), body: body})
	}
	return err
}

// Finish ends a running report. However often it has to try, the report ends once.
func (c *Client) Finish(ctx context.Context, id string, in *wire.FinishInput) (*report.Report, error) {
	report, err := postOnce[report.Report](ctx, c, c.base.JoinPath("reports", id, "finish"), in)
	if err == nil && (report.ID != id || report.Readiness.Verdict == "") {
		return nil, errNotShipgrade(c.base)
	}
	return report, err
}
