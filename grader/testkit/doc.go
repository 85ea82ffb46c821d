// Package testkit holds the assertions that the tests of many packages share. Only tests import it.
package testkit
