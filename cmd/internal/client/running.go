package client

import (
	"context"
	"crypto/rand"
	"net/http"

	"github.com/go-json-experiment/json"

	"shipgrade/grader"
	"shipgrade/web/app"
)

// Heartbeat tells the server how far a running report is. It tries once, as the next one will do as well.
func (c *Client) Heartbeat(ctx context.Context, id string, progress grader.Progress) error {
	body, err := json.Marshal(app.HeartbeatInput{Progress: &progress})
	if err == nil {
		_, err = attempt[noContent](ctx, c, request{method: http.MethodPost, url: c.base.JoinPath("reports", id, "heartbeat"), body: body})
	}
	return err
}

// noContent is the result of a call that answers 204.
type noContent struct{}

// Finish ends a running report. However often it has to try, the report ends once.
func (c *Client) Finish(ctx context.Context, id string, in *app.FinishInput) (*grader.Report, error) {
	body, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	report, err := call[grader.Report](ctx, c, request{method: http.MethodPost, url: c.base.JoinPath("reports", id, "finish"), body: body, key: rand.Text()})
	if err == nil && (report.ID != id || report.Readiness.Verdict == "") {
		return nil, errNotShipgrade(c.base)
	}
	return report, err
}
