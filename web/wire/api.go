package wire

import (
	"shipgrade/grader/fields"
	"shipgrade/grader/release"
)

// Prefix is where the API is mounted.
const Prefix = "/api/v1"

// Limits on the body of a request.
const (
	MaxBody       = 1 << 20
	MaxReportBody = 128 << 20
)

// Problem is an error as RFC 9457 gives it. Errors names the fields at fault.
type Problem struct {
	Type   string        `json:"type"`
	Title  string        `json:"title"`
	Status int           `json:"status"`
	Detail string        `json:"detail"`
	Errors fields.Errors `json:"errors,omitempty"`
}

func (p Problem) Error() string { return p.Detail }

// Release is a build's decision, with the address of its page.
type Release struct {
	Service string `json:"service"`
	Build   string `json:"build"`
	URL     string `json:"url"`
	release.Decision
}
