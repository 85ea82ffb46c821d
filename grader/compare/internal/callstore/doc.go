// Package callstore holds a run's inbound calls, compressed, and indexes what the run shows by itself. A value's
// origin is the POST in whose response it was first seen, and a serial is an integer that counts up from POST to POST.
package callstore
