// Package acceptances accepts findings until a date, and extends or reopens what was accepted. The
// ledger is the list of acceptances. A forecast says when they will next change a service's verdict.
package acceptances
