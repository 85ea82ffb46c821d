package collect

import (
	"slices"
	"sync"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
)

// A collector turns facts into measurements.
type collector interface {
	// listen is called before each file is read, to ask for the facts that matter in its role.
	listen(*source)
	// measure is called once, after the last file. What collectors return is added up; nil is nothing.
	measure(*notices) (*grader.Measurements, error)
}

// source is a file that is being read.
type source struct {
	grader.Source
	role role
	sink evidence.Sink
	// inbound and outbound carry the sink's exchanges, sorted and named.
	inbound, outbound evidence.Feed[*call]
	// authProbes carries the calls that count in Security alone.
	authProbes evidence.Feed[*call]
	// chaosInbound and chaosOutbound carry a replay's chaos passes, which count in Resilience and Security alone.
	chaosInbound, chaosOutbound evidence.Feed[*call]
}

// markFed records that the file gave something to a family.
func (s *source) markFed(family grader.Family) {
	if !s.feeds(family) {
		s.Families = append(s.Families, family)
	}
}

// feeds reports whether fed was called with the family.
func (s *source) feeds(family grader.Family) bool { return slices.Contains(s.Families, family) }

// appendTo adds the file that is being read to a list, once.
func (s *source) appendTo(files []*source) []*source {
	if len(files) > 0 && files[len(files)-1] == s {
		return files
	}
	return append(files, s)
}

// onAnyFact returns a listener that takes no notice of what a fact says.
func onAnyFact[Fact any](do func()) func(Fact) error {
	return func(Fact) error {
		do()
		return nil
	}
}

// listOnFirstFact returns a listener that adds the file to a list when it gives its first fact.
func listOnFirstFact[Fact any](list *NameList, file *source) func(Fact) error {
	return onAnyFact[Fact](sync.OnceFunc(func() { list.add(file.Name) }))
}

// markFed records that the files gave something to a family.
func markFed(files []*source, family grader.Family) {
	for _, file := range files {
		file.markFed(family)
	}
}
