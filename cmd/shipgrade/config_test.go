package main

import (
	"testing"

	"shipgrade/web/app"
)

func TestPutMakesAVersionOnlyForAChange(t *testing.T) {
	b, dir := newBackend(t, nil), t.TempDir()
	put := func(name, text string) result {
		return shipgrade(t, "config", "put", name, write(t, dir, "config", text))
	}
	const changed = "readiness: {families: {trend: {role: off}, regression: {boundaries: {d: 0}}}}\ngate: {require_readiness: false}"
	put("default", changed).refused("403")
	b.useToken(app.Member)
	contains(t, put("default", changed).want(0).stdout, "Saved default as version 2.", "Trend role from advises to off")
	for _, format := range []string{"--json", "--json=false"} {
		text := shipgrade(t, "config", "get", "default", format).want(0).stdout
		contains(t, put("default", text).want(0).stdout, "unchanged, at version 2")
		shipgrade(t, "grade", readyFile, "--config", write(t, dir, "got", text)).want(exitReady)
	}
	contains(t, put("strict", "{}").want(0).stdout, "Saved strict as version 1.")

	put("default", "readiness: {colour: {}}").refused("colour")
	put("default", "").refused("empty")
	put("..", "{}").refused("name")
	shipgrade(t, "config", "put", "default", "").refused("empty")
	shipgrade(t, "config", "get", "absent").refused("no test config")
}
