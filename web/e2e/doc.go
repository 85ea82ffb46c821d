// Package e2e holds the server's system tests. Each drives the real router over a temporary database, as a
// browser or a client of the API would, and reads pages with goquery.
//
// A site is one such server, on a clock that only the test moves. A client sends it requests with one set of
// credentials. The role table lists a valid call of every route and who may make it, and a scene makes the
// fixtures that one call names. The role tests, the fuzz targets and the OpenAPI checks all walk that table.
package e2e
