// Package collect finds and reads the files that a user named, and hands their facts to collectors. It holds what all
// collectors share. Packages readiness, qualityinput and rolloutinput use it, each for one scorecard.
//
// A Collector listens to each Source, a file that is being read, and then measures. A file's Role says which run it is
// from, and is not a family's role. A notice tells a reader something about the evidence, and moves no letter.
package collect
