package formats_test

import (
	"archive/tar"
	"strings"
	"testing"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats"
	"shipgrade/grader/formats/internal/formattest"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/testkit"
)

const (
	passing     = `<testcase name="adds"/>`
	junitReport = `<?xml version="1.0" encoding="UTF-8"?>` + "\n<testsuites>\n" +
		`<testsuite name="cart">` + passing + `<testcase name="totals"><failure message="got 3"/></testcase>` + "</testsuite>\n</testsuites>"
	measured     = `"measurements": {"regression": {"passed": 9, "total": 10, "findings": [{"check": "body"}]}}`
	measuredIn   = "{" + measured + "}"
	combinedLine = `192.0.2.1 - - [01/Mar/2026:23:30:00 -0100] "GET /carts/7?key=k HTTP/1.1" 200 12 "-" "agent [1]"`
)

func inSuite(cases string) string { return `<testsuite name="cart">` + cases + `</testsuite>` }

func TestContentDecidesTheKindWhateverTheName(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"a.json", junitReport, "JUnit XML"},
		{"a.txt", "<!-- <html> -->\n<!DOCTYPE testsuite>" + inSuite(""), "JUnit XML"},
		{"a.xml", "\n" + measuredIn, "Measurements JSON"},
		{"a", formattest.Gzip(t, measuredIn), "Measurements JSON"},
	} {
		if got, err := formattest.ReadNamed(c.name, c.content); err != nil || got.Kind != c.want {
			t.Errorf("%s: got %q and %v, want %s", c.name, got.Kind, err, c.want)
		}
	}
}

func TestEvidenceCutAnywhereIsNeitherReadNorSkipped(t *testing.T) {
	for _, content := range []string{junitReport, inSuite(passing), `{"id": 1, ` + measured + `}`, formattest.Gzip(t, junitReport)[:30]} {
		for end := 1; end < len(content); end++ {
			if content[0] == 0x1f && end == 1 {
				continue // one byte of gzip says nothing; its name does, below
			}
			if _, err := formattest.Read(content[:end]); err == nil || formattest.MayBeSkipped(err) {
				t.Errorf("%q: got %v", content[:end], err)
			}
		}
	}
	whole := formattest.Gzip(t, junitReport)
	formattest.Refused(t, whole[:len(whole)-1], "the gzip data is cut short")
}

func TestOnlyAFileThatCannotBeLostEvidenceMayBeSkipped(t *testing.T) {
	for _, c := range []struct {
		name, content string
		skipped       bool
	}{
		{"TEST-cart.xml", "", false},
		{"TEST-cart.XML.gz", "\x1f", false},
		{"TEST-cart.xml", "\x00\x00\x00", false},
		{"junit.xml", "> npm test\n" + junitReport, false},
		{"team.json", " \n", false},
		{"team.json", `{"id": oops}`, false},
		{"team", `{"id": oops, ` + measured + `}`, false},
		{".gitkeep", "", true},
		{"._TEST-cart.xml", "\x00\x05\x16\x07", true},
		{"coverage.xml", `<?xml version="1.0"?><coverage/>`, true},
		{"index.html", "<!doctype html><html lang=en>", true},
		{"package.json", `{"name": "measurements", "a": {"measurements": {}}}`, true},
		{"list.json", `[1]`, true},
		{"page.tmpl", "{{.Title}}", true},
		{"cart.txt", "Tests run: 2", true},
	} {
		if _, err := formattest.ReadNamed(c.name, c.content); err == nil || formattest.MayBeSkipped(err) != c.skipped {
			t.Errorf("%s holding %q: got %v", c.name, c.content, err)
		}
	}
}

func TestEachLimitHoldsAtItsValueAndRefusesOneMore(t *testing.T) {
	long := strings.Repeat("x", 5000)
	padded := inSuite(strings.Repeat(" ", 100_000))
	nestedJSON := `{"id": [[[[[[0]]]]]], ` + measured + `}`
	for _, c := range []struct {
		name, content string
		value         int
		set           func(*scan.Limits, int)
		want          string
	}{
		{"size", junitReport, len(junitReport), func(l *scan.Limits, n int) { l.FileBytes = int64(n) }, "the file is larger"},
		{"size unzipped", formattest.Gzip(t, padded), len(padded), func(l *scan.Limits, n int) { l.FileBytes = int64(n) }, "the file is larger"},
		{"free expansion", formattest.Gzip(t, padded), len(padded), func(l *scan.Limits, n int) { l.FreeBytes, l.Ratio = int64(n), 1 }, "expands"},
		{"ratio", formattest.Gzip(t, padded), (len(padded)-1)/len(formattest.Gzip(t, padded)) + 1, func(l *scan.Limits, n int) { l.FreeBytes, l.Ratio = 0, int64(n) }, "expands"},
		{"XML depth", junitReport, 4, func(l *scan.Limits, n int) { l.Depth = n }, "nesting"},
		{"JSON depth", nestedJSON, 7, func(l *scan.Limits, n int) { l.Depth = n }, "nesting"},
		{"XML token", inSuite(long), len(long), func(l *scan.Limits, n int) { l.TokenBytes = int64(n) }, "a single tag"},
		{"JSON token", `{"id":"` + long + `",` + measured + `}`, len(long) + 2, func(l *scan.Limits, n int) { l.TokenBytes = int64(n) }, "a single tag"},
		{"measurements", measuredIn, len(measuredIn), func(l *scan.Limits, n int) { l.DocumentBytes = int64(n) }, "the file is larger"},
	} {
		t.Run(c.name, func(t *testing.T) {
			readWithin := func(limit int) error {
				source := scan.NewSource(formattest.Open(c.content))
				c.set(&source.Limits, limit)
				file, err := formats.RecognizeSource("results", source)
				if err != nil {
					return err
				}
				return file.Read(&evidence.Sink{})
			}
			testkit.Must(t, readWithin(c.value))
			formattest.WantError(t, readWithin(c.value-1), c.want)
		})
	}
}

func TestOnlyTheAttributesOfOneTagCountTowardsTheirLimit(t *testing.T) {
	const maxAttributes = 10_000
	tag := func(attributes int) string {
		return `<testcase name="a"` + strings.Repeat(` b="'"`, attributes-1) + `/>`
	}
	quoted := strings.Repeat(`b='c' `, 2*maxAttributes)
	formattest.MustRead(t, `<testsuite>`+tag(maxAttributes)+tag(maxAttributes)+`<!--`+quoted+`--><testcase name="`+quoted+`">`+
		quoted+`<![CDATA[`+quoted+`]]></testcase></testsuite>`)
	for _, text := range []string{tag(maxAttributes+1) + `</testsuite>`, strings.TrimSuffix(tag(2*maxAttributes), "/>")} {
		formattest.Refused(t, `<testsuite> `+text, "limit of 10,000 attributes")
	}
}

func TestOrdinaryFilesOfAResultsFolderMayBeSkipped(t *testing.T) {
	const statement = "[1] LOG:  statement: SELECT 1\n"
	var archive strings.Builder
	testkit.Must(t, tar.NewWriter(&archive).WriteHeader(&tar.Header{Name: "db.log", Size: int64(len(statement))}))
	for name, content := range map[string]string{
		"tsconfig.json":  "{\n  // strict\n  \"a\": 1\n}",
		"jsconfig.json":  "\n{\"a\": 1, /* b */ \"c\": 2}",
		"launch.json":    `{"a": [1, 2,], }`,
		".eslintrc.json": "/* generated */\n{}",
		"stats.json":     `{"mean": NaN}`,
		"logs.tar.gz":    formattest.Gzip(t, archive.String()+statement),
		"index.html":     "<!doctype html><html>\n" + combinedLine + "\n",
		"README.md":      "# Logs\n```\n" + statement + "```\n",
		"NOTES.md":       "```\ntimeStamp,elapsed,label,success\n```\n",
	} {
		if _, err := formattest.ReadNamed(name, content); !formattest.MayBeSkipped(err) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestEvidenceWithACommentOrHalfAHeaderIsNotSkipped(t *testing.T) {
	for name, content := range map[string]string{"a.json": "// ours\n" + measuredIn, "b.json": "{// ours\n" + measured + "}", "c.csv": "timeStamp,elap"} {
		if _, err := formattest.ReadNamed(name, content); err == nil || formattest.MayBeSkipped(err) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
