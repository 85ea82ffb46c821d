package e2e

import (
	"testing"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/web/app"
)

func TestPutMakesAVersionOnlyForAChange(t *testing.T) {
	b, dir := newBackend(t, nil), t.TempDir()
	put := func(name, text string) clitest.Result {
		return clitest.Run(t, "config", "put", name, clitest.Write(t, dir, "config", text))
	}
	const changed = "readiness: {families: {trend: {role: off}, regression: {boundaries: {d: 0}}}}\ngate: {require_readiness: false}"
	put("default", changed).Refused("403")
	b.useToken(app.Member)
	clitest.Contains(t, put("default", changed).Want(0).Stdout, "Saved default as version 2.", "Trend role from advises to off")
	for _, format := range []string{"--json", "--json=false"} {
		text := clitest.Run(t, "config", "get", "default", format).Want(0).Stdout
		clitest.Contains(t, put("default", text).Want(0).Stdout, "unchanged, at version 2")
		clitest.Run(t, "grade", readyFile, "--config", clitest.Write(t, dir, "got", text)).Want(exitReady)
	}
	clitest.Contains(t, put("strict", "{}").Want(0).Stdout, "Saved strict as version 1.")

	put("default", "readiness: {colour: {}}").Refused("colour")
	put("default", "").Refused("empty")
	put("..", "{}").Refused("name")
	clitest.Run(t, "config", "put", "default", "").Refused("empty")
	clitest.Run(t, "config", "get", "absent").Refused("no test config")
}
