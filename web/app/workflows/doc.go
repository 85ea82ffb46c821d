// Package workflows joins the workflows of every noun into one Set, and adds those of the server as a
// whole: the periodic sweep, the health check, the status and the audit log.
package workflows
