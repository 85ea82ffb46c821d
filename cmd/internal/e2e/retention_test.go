package e2e

import (
	"strings"
	"testing"
	"time"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/db/dbtest"
	"shipgrade/web/wire"
)

func TestServeDropsNothingUnlessItIsToldTo(t *testing.T) {
	location := dbtest.New(t)
	b := openBackend(t, location)
	b.setClock(time.Now().AddDate(-10, 0, 0))
	clitest.Check(t, b.sendSample("v1", "topic", 10, wire.ShardInput{}))
	clitest.Check(t, b.sendSample("v2", "topic", 10, wire.ShardInput{}))
	clitest.Check(t, b.sendSample("v3", "", 10, wire.ShardInput{}))

	for _, days := range []string{"1", "29", "-30", "36501"} {
		clitest.Run(t, "serve", "--db", location, "--listen", "127.0.0.1:0", "--keep-days="+days).Refused("--keep-days", "from 30")
	}
	_, stop := start(t, "serve", "--db", location)
	if log := stop().Want(0).Stderr; strings.Contains(log, "retention") {
		t.Errorf("retention ran by default:\n%s", log)
	}
	clitest.Equal(t, "reports by default", len(b.stored()), 3)

	_, stop = start(t, "serve", "--db", location, "--keep-days", "30")
	for deadline := time.Now().Add(time.Minute); len(b.stored()) == 3 && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	clitest.Contains(t, stop().Want(0).Stderr, "retention ran", "keep_days=30")
	clitest.Equal(t, "reports", len(b.stored()), 1)
}
