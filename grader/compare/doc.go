// Package compare pairs the calls of two runs, follows the ids that the service generated, and tells noise from change.
//
// The recorded calls are taken in start order: each finds its partner by its request, translated with the ids
// learned so far, and each pair of responses teaches more ids. Responses are judged last, when all ids are known.
//
// A partner is the other run's call that repeats a call, and a counterpart the other run's value that stands for a
// generated one. A sequence is the integer ids of one kind. Noise is what differs between two reference runs.
// Package payload defines leaf, location, slot and word.
package compare
