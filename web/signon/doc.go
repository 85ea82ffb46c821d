// Package signon asks an OpenID Connect provider who someone is, by the authorization code flow.
// What that person may do is for package accounts to say.
package signon
