// Package replay parses the addresses that recording and replaying share. The work is in record,
// play and mock, and what they see becomes the same evidence that files give.
//
// The target is the service under test. Inbound calls go to it; outbound calls go from it to a dependency.
package replay
