// Package demo makes up sample evidence and has the real pipeline grade it into the history that
// `shipgrade demo` shows. Every name and number in it is sample data.
package demo
