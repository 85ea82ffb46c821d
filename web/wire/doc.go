// Package wire holds the requests, replies and limits that the API and its client share. It imports
// only grader packages, so a client links neither the database nor the web server.
package wire
