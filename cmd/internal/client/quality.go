package client

import (
	"context"

	"shipgrade/grader/quality"
	"shipgrade/web/wire"
)

// SubmitIteration stores a Quality iteration. However often it has to try, the server stores one.
func (c *Client) SubmitIteration(ctx context.Context, in *wire.IterationInput) (*quality.Result, error) {
	result, err := postOnce[quality.Result](ctx, c, c.base.JoinPath("quality", "iterations"), in)
	if err == nil && (result.ID == "" || len(result.Dimensions) == 0) {
		return nil, errNotShipgrade(c.base)
	}
	return result, err
}
