// Package dbtest gives each test a database of its own, on the engine under test: SQLite, or
// PostgreSQL if TEST_POSTGRES_URL names a database in which it may make schemas.
package dbtest
