package play

import (
	"slices"
	"testing"
	"time"

	"shipgrade/grader/evidence"
)

func TestOnlyAStatementJustAfterAnAnswerMakesAPassWait(t *testing.T) {
	start := time.Unix(1000, 0)
	for millis, want := range map[time.Duration]bool{-1: false, 5: false, 25: false, 31: true, 130: true, 131: false} {
		calls := []*evidence.Exchange{{Start: start.Add(time.Millisecond), Millis: 9}, {Start: start, Millis: 30}}
		if got := followsUp(slices.Values(calls), []*evidence.SQLCall{{Statement: evidence.Statement{Start: start.Add(millis * time.Millisecond)}}}); got != want {
			t.Errorf("a statement at %d ms: got %v", millis, got)
		}
	}
}
