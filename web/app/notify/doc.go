// Package notify manages webhooks, and decides what they are sent and when. To announce is to queue a
// message in the transaction of the change; to deliver is to send what is queued, with retries.
// Package webhook composes and posts the messages.
package notify
