// Package acceptview renders the page that confirms an acceptance, and the ledger, which lists them all.
package acceptview
