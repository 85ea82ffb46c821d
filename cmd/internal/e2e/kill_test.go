package e2e

import (
	"testing"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/db/dbtest"
)

func TestAServerKilledAtAnyMomentKeepsWhatItAcknowledged(t *testing.T) {
	database := dbtest.New(t)
	writers := newCrowd(t, clitest.AdminToken(t, database))
	for range 50 {
		server := launch(t, database)
		wait := writers.start(server.url())
		writers.awaitAnswers(1 + writers.dice.IntN(3*writerCount))
		server.kill()
		wantAll(t, wait(), errNoAnswer)
	}
	writers.soFar().wantKept(t, database)
}
