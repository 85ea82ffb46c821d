// Package ahead gives a second core the first half of a long loop.
package ahead
