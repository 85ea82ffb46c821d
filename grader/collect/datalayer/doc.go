// Package datalayer collects Data layer: it compares this run's SQL statements with the recording's, by shape.
// Logs compares those of database logs. Ports compares those that passed a recorder's or a replayer's port, which
// have times, so that its findings can name the endpoint that ran them. A statement's causes are the inbound calls
// that may have run it.
package datalayer
