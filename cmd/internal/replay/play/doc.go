// Package play sends a recording's inbound calls to the target, and gives every call to an evidence sink.
//
// A pass sends each call once. After the passes that are compared comes the auth probe, which repeats
// calls without their credential, and then the chaos passes, in which the mocks inject faults.
package play
