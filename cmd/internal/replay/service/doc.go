// Package service starts the service that a replay is sent to, and stops it with its children.
package service
