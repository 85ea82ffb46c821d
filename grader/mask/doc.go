// Package mask takes secrets out of free text before it is stored, printed or sent.
//
// Its rules are narrow on purpose. A finding's key is taken of masked text, so a rule that
// swallowed ordinary words would give two different faults one key.
package mask
