// Package client calls a Shipgrade server's API, and retries what may succeed later. It shares only
// package wire with the server.
package client
