// Package testview draws a service's Tests tab, and the page of one test.
package testview
