// Package security finds weaknesses in single HTTP calls, and the credentials that a recording must leave out.
// A Weakness holds no value from the call. A leak is a secret in a response.
package security
