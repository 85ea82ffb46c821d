// Package reference holds what a server keeps about a service for its runs to be read against: the description
// of its OpenAPI document, and the counts of its production calls.
package reference
