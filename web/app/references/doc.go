// Package references stores what a service's evidence is checked against: its OpenAPI spec and its
// production traffic. Together with its config they are the rules that a runner fetches.
package references
