// Package replaytest makes calls and HAR files for the tests of har, mock and record.
package replaytest
