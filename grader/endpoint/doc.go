// Package endpoint names calls, so that /orders/17 and /orders/18 count as one endpoint. A path is named by
// the template that it matches, or else folded: each segment that looks like an identifier becomes {id}.
package endpoint
