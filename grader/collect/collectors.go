package collect

import (
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
)

// A collector turns facts into measurements.
type collector interface {
	// listen is called before each file is read, to ask for the facts that matter in its role.
	listen(*source)
	// measure is called once, after the last file. What collectors return is added up.
	measure(*notices) (*grader.Measurements, error)
}

var collectorTable = []func(*Request) collector{
	newSupplied,
	newTests,
}

// source is a file that is being read.
type source struct {
	grader.Source
	role role
	sink evidence.Sink
}

// fed records that the file gave something to a family.
func (s *source) fed(family grader.Family) {
	if !slices.Contains(s.Families, family) {
		s.Families = append(s.Families, family)
	}
}
