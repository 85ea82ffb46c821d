// Package shop is a small service to try recording and replay on, with the payment provider that it
// calls and some customers. It keeps its orders in memory or in PostgreSQL.
package shop
