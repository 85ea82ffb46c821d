package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/grader"
)

// A coverageLayout is how a format writes a report: around all, around a file, and for a line and its hits.
type coverageLayout struct{ name, head, tail, open, shut, line string }

var (
	goProfile = coverageLayout{"cover.out", "mode: count\n", "", "%.0s%.0s", "", "x.test/app/%[1]s/%[2]s:%[3]d.2,%[3]d.20 1 %[4]d\n"}
	lcov      = coverageLayout{"lcov.info", "", "", "SF:%s/%s\n", "end_of_record\n", "DA:%[3]d,%[4]d\n"}
	cobertura = coverageLayout{"coverage.xml", `<coverage><sources><source>.</source></sources><packages><package><classes>`, `</classes></package></packages></coverage>`,
		`<class filename="%s/%s"><lines>`, "</lines></class>\n", `<line number="%[3]d" hits="%[4]d"/>` + "\n"}
	jacoco = coverageLayout{"jacoco.xml", `<report name="app">`, `</report>`,
		`<package name="%s"><sourcefile name="%s">`, "</sourcefile></package>\n", `<line nr="%[3]d" mi="1" ci="%[4]d" mb="0" cb="0"/>` + "\n"}
	clover = coverageLayout{"clover.xml", `<coverage><project>`, `</project></coverage>`,
		`<file path="%s/%s">`, "</file>\n", `<line num="%[3]d" count="%[4]d" type="stmt"/>` + "\n"}
)

// A sample's source files have this many lines, and share their names with those of other folders.
const linesInFile = 200

func sourceFile(i int) (folder, name string) {
	return fmt.Sprint("src/p", i/50), fmt.Sprint("f", i%50, ".java")
}

func (l coverageLayout) write(s *sample) {
	s.file("evidence", l.name, func() {
		s.printf("%s", l.head)
		for i := range s.size / linesInFile {
			folder, name := sourceFile(i)
			s.printf(l.open, folder, name)
			for line := 1; line <= linesInFile; line++ {
				s.printf(l.line, folder, name, line, pick(s.fault(), 0, 3))
			}
			s.printf("%s", l.shut)
		}
		s.printf("%s", l.tail)
	})
}

// BenchmarkPeerDiffCover holds a million lines to a change of 30 lines in each of 200 files, and
// checks that the two agree. diff-cover runs once.
func BenchmarkPeerDiffCover(b *testing.B) {
	diffCover, m := peer(b, "BENCH_DIFF_COVER", "diff-cover"), newMeter(b)
	for _, layout := range []coverageLayout{lcov, cobertura, jacoco} {
		b.Run(layout.name, func(b *testing.B) {
			s := newSample(b, 1_000_000, layout.write)
			s.file("diff", "change.diff", func() {
				for i := range 200 {
					folder, name := sourceFile(25 * i)
					s.printf("diff --git a/%[1]s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n@@ -50,0 +51,30 @@\n", folder+"/"+name)
					for range 30 {
						s.printf("+call();\n")
					}
				}
			})
			clitest.Check(b, exec.CommandContext(b.Context(), "git", "init", "-q", s.dir).Run())
			b.Setenv("GIT_DIR", filepath.Join(s.dir, ".git")) // diff-cover runs only in a repository
			var lines, missed int64
			ours := reportCost(b, func() cost {
				r, c := m.run(b, append([]string{"grade", "--json"}, s.args()...)...)
				lines, missed = rateOf(grader.CodeCoverage)(r)
				return c
			})
			out := filepath.Join(s.dir, "out.json")
			r, theirs := m.start(b, diffCover, s.files[0].path, "--diff-file", s.files[1].path, "--src-roots", ".", "--json-report", out, "-q").wait()
			r.Want(0)
			counted := readJSON[struct{ TotalNumLines, TotalNumViolations int64 }](b, out)
			clitest.Equal(b, "changed and uncovered lines", []int64{lines, missed}, []int64{counted.TotalNumLines, counted.TotalNumViolations})
			reportPeer(b, ours, theirs)
		})
	}
}
