// Package adminview renders the pages for admins: people, tokens, webhooks and the audit log.
package adminview
