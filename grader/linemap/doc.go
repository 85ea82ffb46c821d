// Package linemap says which lines of which source files can run, ran and changed. It holds no
// source text. Maps merge by line, so that a hit in any report or shard covers.
package linemap
