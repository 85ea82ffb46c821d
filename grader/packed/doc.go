// Package packed holds many texts or calls in little memory: compressed, and with no pointers for the collector to follow.
package packed
