// Package formattest reads a text as an evidence file and keeps its facts. Only tests import it.
package formattest
