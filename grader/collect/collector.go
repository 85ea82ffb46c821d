package collect

import (
	"slices"
	"sync"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
)

// A Collector turns facts into measurements.
type Collector interface {
	// Listen is called before each file is read, to ask for the facts that matter in its role.
	Listen(*Source)
	// Measure is called once, after the last file. What collectors return is added up; nil is nothing.
	Measure(*Notices) (*grader.Measurements, error)
}

// Source is a file that is being read.
type Source struct {
	grader.Source
	Role Role
	Sink evidence.Sink
	// Inbound and Outbound carry the sink's exchanges, sorted and named.
	Inbound, Outbound evidence.Feed[*Call]
	// AuthProbes carries the calls that count in Security alone.
	AuthProbes evidence.Feed[*Call]
	// ChaosInbound and ChaosOutbound carry a replay's chaos passes, which count in Resilience and Security alone.
	ChaosInbound, ChaosOutbound evidence.Feed[*Call]
}

// MarkFed records that the file gave something to a family.
func (s *Source) MarkFed(family grader.Family) {
	if !s.Feeds(family) {
		s.Families = append(s.Families, family)
	}
}

// Feeds reports whether MarkFed was called with the family.
func (s *Source) Feeds(family grader.Family) bool { return slices.Contains(s.Families, family) }

// AppendTo adds the file that is being read to a list, once.
func (s *Source) AppendTo(files []*Source) []*Source {
	if len(files) > 0 && files[len(files)-1] == s {
		return files
	}
	return append(files, s)
}

// OnAnyFact returns a listener that takes no notice of what a fact says.
func OnAnyFact[Fact any](do func()) func(Fact) error {
	return func(Fact) error {
		do()
		return nil
	}
}

// ListOnFirstFact returns a listener that adds the file to a list when it gives its first fact.
func ListOnFirstFact[Fact any](list *NameList, file *Source) func(Fact) error {
	return OnAnyFact[Fact](sync.OnceFunc(func() { list.Add(file.Name) }))
}

// MarkFed records that the files gave something to a family.
func MarkFed(files []*Source, family grader.Family) {
	for _, file := range files {
		file.MarkFed(family)
	}
}
