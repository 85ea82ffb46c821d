// Package resilience collects Resilience: it pairs each injected fault with the inbound request that met it, and holds
// that request, and its endpoint's recovery, to the limits of time and status that the test config sets.
package resilience
