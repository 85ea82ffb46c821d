// Package comparetest makes HTTP calls of lines of text. Only tests import it.
package comparetest
