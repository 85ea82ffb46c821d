package datalayer

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/evidence"
)

func (c *comparison) lostWrites() (shapes []string) {
	c.measure()
	for _, f := range c.ports.LostWrites() {
		collecttest.Equal(c.t, f.Check, grader.CheckWriteLost)
		shapes = append(shapes, f.Field)
	}
	slices.Sort(shapes)
	return shapes
}

func TestAWriteThatAMockDidNotGetIsLost(t *testing.T) {
	const inWith, locks = "WITH gone AS (DELETE FROM t RETURNING a) SELECT a FROM gone", "SELECT a FROM t FOR UPDATE SKIP LOCKED"
	for _, c := range []struct {
		name, recorded, replayed string
		lost                     []string
	}{
		{"the same", "/a:" + write + ";COMMIT", "/a:" + write + ";COMMIT", nil},
		{"dropped", "/a:" + write + ";" + read, "/a:" + read, []string{write}},
		{"with no statement left", "/a:" + write, "/a:", []string{write}},
		{"within a query", "/a:" + inWith, "/a:", []string{inWith}},
		{"never committed", "/a:" + write + ";COMMIT", "/a:" + write, []string{"COMMIT"}},
		{"rolled back beside a timer", "/a:" + write + ";COMMIT||COMMIT", "/a:" + write + ";ROLLBACK||COMMIT", []string{"COMMIT"}},
		{"a timer's commit by chance", "/a:" + write + ";COMMIT||COMMIT", "/a:" + write, nil},
		{"a read and its commit", "/a:" + locks + ";COMMIT", "/a:", nil},
		{"one that failed", "/a:" + write + " ! refused", "/a:", nil},
		{"one that is also put off", "/a:" + write + "|/a:|" + write, "/a:|/a:", nil},
		{"moved to another call", "/a:" + write + "|/b:", "/a:|/b:" + write, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			run := recordingOf(t, http.MethodPost, strings.Split(c.recorded, "|")...)
			run.mock = evidence.MockMatched
			collecttest.Equal(t, run.replay(strings.Split(c.replayed, "|")...).lostWrites(), c.lost)
		})
	}
}

func TestNoWriteIsLostByAReadByAFailedCallOrWithARealDatabase(t *testing.T) {
	for _, c := range []struct {
		method string
		status int
		mock   evidence.MockOutcome
	}{
		{http.MethodGet, http.StatusOK, evidence.MockMatched},
		{http.MethodPost, http.StatusInternalServerError, evidence.MockMatched},
		{http.MethodPost, http.StatusOK, ""},
	} {
		run := recordingOf(t, c.method, "/a:"+read+";"+write)
		run.status, run.mock = c.status, c.mock
		collecttest.Equal(t, run.replay("/a:"+read).lostWrites(), nil)
	}
}
