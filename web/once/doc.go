// Package once makes every form of every page take effect once, with no help from the form or its handler.
//
// Stamp gives a page's forms a random key. Two requests with the same key, address and content are one
// form sent twice: app.Update lets only the first through, and Middleware gives the others its reply. A reply
// may hold a secret, so it is stored sealed with a digest of the request, which the server does not keep.
package once
