package datalayer

import (
	"fmt"
	"hash/maphash"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
	"shipgrade/grader/sqlshape"
	"shipgrade/grader/wording"
)

// maxOutcomes bounds the distinct pairs of a shape and its error in one file.
const maxOutcomes = 100_000

// outcome is a statement without its data.
type outcome struct {
	shape   string
	failure sqlshape.Failure // zero if it succeeded
	mock    evidence.MockOutcome
}

// statementCount counts statements, and keeps some of their trace ids.
type statementCount struct {
	count  int64
	traces []string
}

func (h *statementCount) add(count int64, traces ...string) {
	h.count += count
	for _, trace := range traces {
		h.traces = collect.KeepLowest(h.traces, trace, collect.MaxTraces)
	}
}

type outcomes map[outcome]*statementCount

func (o outcomes) add(key outcome, count int64, traces ...string) {
	if o[key] == nil {
		o[key] = &statementCount{}
	}
	o[key].add(count, traces...)
}

// statementFile is the statements of one file.
type statementFile struct {
	*collect.Source
	outcomes outcomes
}

func (f *statementFile) add(s *evidence.Statement) error {
	key := outcome{shape: sqlshape.Of(s.SQL), mock: s.Mock}
	if s.Error != "" {
		key.failure = sqlshape.FailureOf(s.Error)
	}
	f.outcomes.add(key, 1, s.TraceID)
	if len(f.outcomes) > maxOutcomes {
		return fmt.Errorf("the statements have more than the limit of %s", wording.Plural(maxOutcomes, "shape"))
	}
	return nil
}

// sumStatements adds up the files of one role. A server can write one log in several formats at
// once, so a file is left out if one of another kind holds the very same statements.
func sumStatements(files []*statementFile, duplicates *collect.NameList) outcomes {
	type kindOfContent struct {
		kind    string
		content uint64
	}
	sum, seed := outcomes{}, maphash.MakeSeed()
	seen, counted := map[kindOfContent]int{}, map[uint64]int{}
	for _, file := range files {
		var content uint64
		for key, h := range file.outcomes {
			content += maphash.Comparable(seed, key) * uint64(h.count)
		}
		id := kindOfContent{file.Kind, content}
		seen[id]++
		if seen[id] <= counted[content] {
			duplicates.Add(file.Name)
			continue
		}
		counted[content]++
		file.MarkFed(grader.DataLayer)
		for key, h := range file.outcomes {
			sum.add(key, h.count, h.traces...)
		}
	}
	return sum
}
