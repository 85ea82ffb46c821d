// Package guard protects the server before a handler runs: security headers, the refusal of other sites'
// forms, each route's permission and body limit, and deadlines for clients that send or read too slowly.
package guard
