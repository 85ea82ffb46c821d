package report

import (
	"fmt"
	"slices"
	"time"

	"shipgrade/grader/wording"
)

// Shards says which of the parallel jobs that feed one report have sent their evidence.
type Shards struct {
	RunKey  string    `json:"run_key"`
	Count   int       `json:"count"`
	Arrived []Arrival `json:"arrived"` // by number
}

// Arrival is when a shard, counted from 1, was last sent.
type Arrival struct {
	Number int       `json:"number"`
	At     time.Time `json:"at"`
	// Pipeline is the id of the one that sent it, if it gave any.
	Pipeline string `json:"-"`
}

// Arrival returns the zero value for a shard that is missing.
func (s *Shards) Arrival(number int) Arrival {
	if i := slices.IndexFunc(s.Arrived, func(a Arrival) bool { return a.Number == number }); i >= 0 {
		return s.Arrived[i]
	}
	return Arrival{}
}

// Complete reports whether no shard is missing, as is true of a report that has none.
func (s *Shards) Complete() bool { return len(s.Arrived) == s.Count }

// String reads "1 of 3 shards arrived. Missing: shards 2 and 3."
func (s *Shards) String() string {
	var missing []int
	for number := 1; number <= s.Count; number++ {
		if s.Arrival(number).At.IsZero() {
			missing = append(missing, number)
		}
	}
	text := fmt.Sprintf("%d of %s arrived.", len(s.Arrived), wording.Plural(s.Count, "shard"))
	if len(missing) > 0 {
		text += " Missing: " + wording.Numbered("shard", missing) + "."
	}
	return text
}
