// Package postgres speaks PostgreSQL's wire protocol with any driver, and turns it into calls: a statement with
// its values and its answer, free of the connection, the names and the binary forms that carried it.
// A Relay passes connections on to a real server and reports their calls; Serve answers them with none.
//
// Chatter is what a driver or a pool asks for its own sake, such as a ping. A portal is a prepared
// statement with its values bound.
package postgres
