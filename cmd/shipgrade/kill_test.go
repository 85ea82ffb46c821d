package main

import (
	"testing"

	"shipgrade/db/dbtest"
)

func TestAServerKilledAtAnyMomentKeepsWhatItAcknowledged(t *testing.T) {
	database := dbtest.New(t)
	writers := newCrowd(t, adminToken(t, database))
	for range 50 {
		server := launch(t, database)
		wait := writers.start(server.url())
		writers.awaitAnswers(1 + writers.dice.IntN(3*writerCount))
		server.kill()
		wantAll(t, wait(), errNoAnswer)
	}
	writers.soFar().wantKept(t, database)
}
