// Package engine holds all that differs between SQLite and PostgreSQL: connections, transactions, error
// codes, running migrations, backups and copies. The queries, and the migrations themselves, are in package db.
//
// A location is a postgres:// URL or the path of a SQLite file. A database's format is the number of
// migrations that have run on it. A group is the SQLite updates that share one commit. Two PostgreSQL
// updates collide if no serial order explains them, and one is then run again.
package engine
