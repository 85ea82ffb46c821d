// Package webhook composes, signs and sends the messages of webhooks. It keeps no state, and nothing
// that it returns holds any part of a URL or of a reply, since either may be a secret.
package webhook
