// Package progress draws a terminal's progress bar for a long read or a replay.
package progress
