// Package mock answers a service's outbound calls from a recording. A miss is a call that matches
// no recorded one. A chaos rule replaces or delays some answers, to inject a fault.
package mock
