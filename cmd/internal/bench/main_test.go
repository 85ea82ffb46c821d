package bench

import (
	"testing"

	"shipgrade/cmd/internal/clitest"
)

func TestMain(m *testing.M) {
	clitest.ClearEnvironment()
	m.Run()
}
