package client

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json"

	"shipgrade/grader/quality"
	"shipgrade/grader/report"
	"shipgrade/grader/rollout"
	"shipgrade/web/wire"
)

// Report returns a report as it is now.
func (c *Client) Report(ctx context.Context, id string) (*report.Report, error) {
	return get(ctx, c, c.base.JoinPath("reports", id), func(r *report.Report) bool { return r.ID == id })
}

// Submit stores a report. However often it has to try, the server stores one.
func (c *Client) Submit(ctx context.Context, in *wire.SubmitInput) (*report.Report, error) {
	return send(ctx, c, c.postOnce("reports"), in, func(r *report.Report) bool { return r.ID != "" && r.Readiness.Verdict != "" })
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
	return send(ctx, c, c.postOnce("reports", id, "finish"), in, func(r *report.Report) bool { return r.ID == id && r.Readiness.Verdict != "" })
}

// SubmitIteration stores a Quality iteration. However often it has to try, the server stores one.
func (c *Client) SubmitIteration(ctx context.Context, in *wire.IterationInput) (*quality.Result, error) {
	return send(ctx, c, c.postOnce("quality", "iterations"), in, func(r *quality.Result) bool { return r.ID != "" && len(r.Dimensions) > 0 })
}

// SubmitRollout stores a rollout result. However often it has to try, the server stores one.
func (c *Client) SubmitRollout(ctx context.Context, in *wire.RolloutInput) (*rollout.Record, error) {
	return send(ctx, c, c.postOnce("rollouts"), in, func(r *rollout.Record) bool { return r.ID != "" && r.Scorecard.Verdict != "" })
}
