package client

import (
	"context"

	"shipgrade/grader/rollout"
	"shipgrade/web/wire"
)

// SubmitRollout stores a rollout result. However often it has to try, the server stores one.
func (c *Client) SubmitRollout(ctx context.Context, in *wire.RolloutInput) (*rollout.Record, error) {
	record, err := postOnce[rollout.Record](ctx, c, c.base.JoinPath("rollouts"), in)
	if err == nil && (record.ID == "" || record.Scorecard.Verdict == "") {
		return nil, errNotShipgrade(c.base)
	}
	return record, err
}
