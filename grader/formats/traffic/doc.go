// Package traffic reads captures of calls as exchanges: HAR, proxymock's request-response pairs (RRPairs)
// and WireMock's journal.
// Marks are the members that Shipgrade's recorder and replayer add to a HAR entry.
package traffic
