// Package api serves the JSON API under /api/v1, as openapi.yaml describes it.
//
// A call is one row of Routes. Most rows join three parts: a reader, which decodes the request, a
// workflow, and a sender, which writes the workflow's result. Errors go out as a wire.Problem.
package api
