// Package exact does arithmetic on the decimals that were written, not on the floats nearest to them, so that
// a value on a boundary never falls on its wrong side.
package exact
