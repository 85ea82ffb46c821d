// Package shop is a small service to try recording and replay on, with the payment provider that it
// calls and some customers.
package shop
