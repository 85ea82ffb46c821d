// Package e2e tests the whole program through its command line, with real servers on loopback. The
// build tags browser, hosting and packages add the tests that need more than Go.
package e2e
