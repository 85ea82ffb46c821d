package client

import (
	"context"
	"crypto/rand"
	"net/http"

	"github.com/go-json-experiment/json"

	"shipgrade/grader/rollout"
	"shipgrade/web/app"
)

// SubmitRollout stores a rollout result. However often it has to try, the server stores one.
func (c *Client) SubmitRollout(ctx context.Context, in *app.RolloutInput) (*rollout.Record, error) {
	body, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	record, err := call[rollout.Record](ctx, c, request{method: http.MethodPost, url: c.base.JoinPath("rollouts"), body: body, key: rand.Text()})
	if err == nil && (record.ID == "" || record.Scorecard.Verdict == "") {
		return nil, errNotShipgrade(c.base)
	}
	return record, err
}
