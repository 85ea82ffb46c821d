package main

import (
	"runtime/debug"

	"shipgrade/cmd/internal/cli"
)

// tagged is set by the linker in `make build`.
var tagged string

func main() {
	version := tagged
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		version = info.Main.Version
	}
	cli.Main(version)
}
