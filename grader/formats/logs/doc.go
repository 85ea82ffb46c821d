// Package logs reads access logs as requests, and PostgreSQL's logs as statements. Either may come wrapped by
// a container runtime, syslog or a log service: an envelope is the JSON around one line, and an export is a
// JSON document of envelopes. A layout is one way to write a line of an access log.
package logs
