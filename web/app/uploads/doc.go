// Package uploads does on the server what a runner does in CI: it collects a result from files, and submits it.
package uploads
