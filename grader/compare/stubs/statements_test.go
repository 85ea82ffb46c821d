package stubs

import (
	"slices"
	"testing"
	"time"

	"shipgrade/grader/evidence"
)

func FuzzARecordedStatementMatchesItselfAndAnyOtherMatchesOrHasANearest(f *testing.F) {
	f.Add("SELECT a FROM t WHERE b IN ($1, 2) AND c = '2026-01-01T00:00:01Z'", "3f2c9a1e-7b44-4d0a-9c1f-52e8a6d3b701",
		"SELECT a FROM t WHERE b IN (2, $1) AND c = '2030-01-01 00:00:01+0200'", `{"id": "{{secret:TOKEN}}"}`, "at 2026-01-01 00:00:01+00")
	f.Fuzz(func(t *testing.T, sql, value, otherSQL, otherValue, cell string) {
		call := func(sql, value string) *evidence.SQLCall {
			return &evidence.SQLCall{Statement: evidence.Statement{SQL: sql, Start: time.Unix(1_700_000_000, 0)}, SQLDetail: evidence.SQLDetail{
				Parameters: []evidence.SQLValue{&value}, Results: []evidence.SQLResult{{Rows: [][]evidence.SQLValue{{&cell}}}},
			}}
		}
		s, other, always := New(nil, slices.Values([]*evidence.Exchange{}), call(sql, value)), call(otherSQL, otherValue), []Window{{}}
		if _, ok := s.FindSQL(call(sql, value), always); !ok {
			t.Error("it does not match itself")
		}
		if found, ok := s.FindSQL(other, always); ok {
			s.TakeSQL(found, func(string, string, evidence.SQLColumn) (string, bool) { return "", false })
		} else if len(s.NearestSQL(other, always).Differences) == 0 {
			t.Error("a miss has no reason")
		}
	})
}
