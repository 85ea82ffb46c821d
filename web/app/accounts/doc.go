// Package accounts says who is asking: people with their passwords, one-time links and sessions, and
// API tokens. To sign in is to give a password; to sign on is to come through an identity provider.
package accounts
