// Package admin holds the commands that run a server or open its database directly: serve, demo,
// backup, copy, token and user.
package admin
