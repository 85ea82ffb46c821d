package client

import (
	"context"
	"crypto/rand"
	"net/http"

	"github.com/go-json-experiment/json"

	"shipgrade/grader/quality"
	"shipgrade/web/app"
)

// SubmitIteration stores a Quality iteration. However often it has to try, the server stores one.
func (c *Client) SubmitIteration(ctx context.Context, in *app.IterationInput) (*quality.Result, error) {
	body, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	result, err := call[quality.Result](ctx, c, request{method: http.MethodPost, url: c.base.JoinPath("quality", "iterations"), body: body, key: rand.Text()})
	if err == nil && (result.ID == "" || len(result.Dimensions) == 0) {
		return nil, errNotShipgrade(c.base)
	}
	return result, err
}
