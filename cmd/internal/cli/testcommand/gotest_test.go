package testcommand

import (
	"fmt"
	"strings"
	"testing"
)

func TestAPackagesCoverageIsPrintedOnce(t *testing.T) {
	const coverage = "coverage: 70.0% of statements\n"
	for want, lines := range map[string][]string{
		"ok  \tcart\t0.1s\t" + coverage:            {"PASS\n", coverage, "ok  \tcart\t0.1s\t" + coverage},
		"FAIL\n" + coverage + "FAIL\tcart\t0.1s\n": {"FAIL\n", coverage, "FAIL\tcart\t0.1s\n"},
	} {
		var out strings.Builder
		p := NewGoPrinter(&out)
		for _, line := range lines {
			fmt.Fprintf(p, `{"Action":"output","Package":"cart","Output":%q}`+"\n", line)
		}
		p.Flush()
		if out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}
