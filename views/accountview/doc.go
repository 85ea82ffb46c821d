// Package accountview renders the pages for one's own account: signing in, one-time links and the password.
package accountview
