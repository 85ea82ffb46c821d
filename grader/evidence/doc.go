// Package evidence holds the facts that readers find in files and collectors turn into measurements.
// A fact is one test case, HTTP exchange, SQL statement or the like, and does not tell which format it
// came from. A reader sends facts to a Sink, which has a Feed for each kind; collectors listen to feeds.
package evidence
