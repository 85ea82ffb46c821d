package coverage_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"shipgrade/grader/formats/internal/formattest"
	"shipgrade/grader/testkit"
)

// lines writes each file as its path, its covered ranges and its uncovered ones.
func lines(facts formattest.Facts) (list []string) {
	for _, report := range facts.Coverage {
		for _, path := range slices.Sorted(maps.Keys(report.Lines.Files)) {
			f := report.Lines.Files[path]
			list = append(list, fmt.Sprint(path, " ", slices.Collect(f.Covered.Ranges()), slices.Collect(f.Executable.Without(f.Covered).Ranges())))
		}
	}
	return list
}

var samples = []struct {
	kind, text string
	want       []string
}{
	{"Go cover profile", "mode: set\nx.test/m/a b.go:3.9,5.2 1 0\nx.test/m/a b.go:5.2,7.2 2 0\nx.test/m/b.go:9.1,9.2 0 0\nmode: set\nx.test/m/a b.go:3.9,5.2 1 1\n",
		[]string{"x.test/m/a b.go [3-5] [6-7]", "x.test/m/b.go [] []"}},
	{"lcov", "TN:\r\nSF:C:\\w\\caf\xe9.c\r\nDA:1,0\r\nDA:2,3,c2FsdA\r\nDA:0,1\r\nLF:99\r\nend_of_record\r\nSF:C:\\w\\caf\xe9.c\nDA:2,0\nDA:4,1e21\nend_of_record",
		[]string{"C:/w/café.c [2 4] [1]"}},
	{"Cobertura XML", `<coverage line-rate="1"><sources><source>/w</source></sources><packages><package><classes>
<class filename="a.py"><methods><method><lines><line number="8" hits="1"/><line number="9" hits="1"/></lines></method></methods>
<lines><line number="1" hits="1"/> <line number="2" hits="0" /><line hits='0' number='3'/><line number="4" hits="2"><conditions/></line></lines></class>
<class filename="a.py"><lines><line number="3" hits="1"/></lines></class></classes></package></packages></coverage>`,
		[]string{"a.py [1 3-4] [2]"}},
	{"JaCoCo XML", `<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd"><report name="r">
<group name="one"><package name="p/q"><sourcefile name="A.java"><line nr="3" mi="2" ci="1"/><line nr="4" mi="2" ci="0"/></sourcefile></package></group>
<group name="two"><package name="p/q"><sourcefile name="A.java"><line nr="4" mi="0" ci="1"/></sourcefile></package></group></report>`,
		[]string{"p/q/A.java [3] [4]", "p/q/A.java [4] []"}},
	{"Clover XML", `<coverage><project><file name="A.php" path="/w/A.php"><line num="2" type="method" count="1"/><line num="3" type="stmt" count="0"/>
<line num="4" type="cond" truecount="0" falsecount="2"/></file></project><testproject><file name="T.php"><line num="1" type="stmt" count="1"/></file></testproject></coverage>`,
		[]string{"/w/A.php [4] [3]"}},
}

func TestEachLineCountsOnceAndAnyHitCovers(t *testing.T) {
	for _, sample := range samples {
		facts := formattest.MustRead(t, sample.text)
		testkit.Same(t, "kind", facts.Kind, sample.kind)
		testkit.Same(t, sample.kind, lines(facts), sample.want)
	}
}

func TestAReportThatIsCutShortIsRefused(t *testing.T) {
	for _, sample := range samples {
		if _, err := formattest.Read(sample.text[:len(sample.text)-5]); err == nil || formattest.MayBeSkipped(err) {
			t.Errorf("%s: got %v", sample.kind, err)
		}
	}
}

func TestALineThatCannotBeCountedIsRefused(t *testing.T) {
	formattest.Refused(t, `<report><package name="p"><sourcefile name="a.c"><line nr="1"/></sourcefile></package></report>`, "whether it ran")
	formattest.Refused(t, "SF:a.c\nDA:1,often\nend_of_record\n", "line 2: a line's count")
	formattest.Refused(t, "SF:a.c\nDA:2000001,1\nend_of_record\n", "up to 2,000,000")
	formattest.Refused(t, "SF:a.c\nDA:1,1\nSF:b.c\nend_of_record\n", "cut short")
	formattest.Refused(t, "mode: set\na.go:1.1,900000.1 1 1\n", "not a block")
}

func TestALongRunOfLinesIsReadWholeAndAnErrorNamesItsLine(t *testing.T) {
	var text strings.Builder
	text.WriteString(`<coverage><packages><class filename="a.py"><lines>`)
	for line := 1; line <= 3000; line++ {
		fmt.Fprintf(&text, "<line number=\"%d\" hits=\"%d\"/>\n", line, line/2001)
	}
	const end = `</lines></class></packages></coverage>`
	testkit.Same(t, "lines", lines(formattest.MustRead(t, text.String()+end)), []string{"a.py [2001-3000] [1-2000]"})
	formattest.Refused(t, text.String()+`<line number="x" hits="1"/>`+end, "line 3001: a line's number")
}

func FuzzReports(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		facts, err := formattest.Read(text)
		if err != nil || !strings.HasSuffix(facts.Kind, "XML") {
			return
		}
		// A second space leaves each line to the XML decoder.
		slow, err := formattest.Read(strings.ReplaceAll(text, "<line ", "<line  "))
		if err == nil {
			testkit.Same(t, "files", len(lines(facts)), len(lines(slow)))
			testkit.Same(t, "lines", strings.Fields(strings.Join(lines(facts), " ")), strings.Fields(strings.Join(lines(slow), " ")))
		}
	})
}
