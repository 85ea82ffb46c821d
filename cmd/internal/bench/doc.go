// Package bench measures the built program and its peers, on generated samples whose results it
// checks. `make bench` runs it.
package bench
