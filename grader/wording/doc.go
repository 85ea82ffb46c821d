// Package wording writes counts, numbers, lists and times the way every sentence of the product does, and
// makes text from evidence safe to store and print: masked, bounded and free of control characters.
package wording
