// Package mount knows where the server is reached: its public origin, its sub-path, and the proxies whose
// X-Forwarded headers count.
package mount
