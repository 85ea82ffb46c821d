package formats

import (
	"errors"
	"strings"
	"testing"
)

func mayBeSkipped(err error) bool { return errors.Is(err, ErrUnknown) || errors.Is(err, ErrEmpty) }

func TestContentDecidesTheKindWhateverTheName(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"a.json", reportJSON, "JUnit XML"},
		{"a.txt", "<!-- <html> -->\n<!DOCTYPE testsuite>" + inSuite(""), "JUnit XML"},
		{"a.xml", "\n" + measuredIn, "Measurements JSON"},
		{"a", zipped(t, measuredIn), "Measurements JSON"},
	} {
		if got, err := readWithin(standardLimits(), c.name, c.content); err != nil || got.kind != c.want {
			t.Errorf("%s: got %q and %v, want %s", c.name, got.kind, err, c.want)
		}
	}
}

func TestEvidenceCutAnywhereIsNeitherReadNorSkipped(t *testing.T) {
	for _, content := range []string{reportJSON, inSuite(passing), `{"id": 1, ` + measured + `}`, zipped(t, reportJSON)[:30]} {
		for end := 1; end < len(content); end++ {
			if content[0] == 0x1f && end == 1 {
				continue // one byte of gzip says nothing; its name does, below
			}
			if _, err := read(content[:end]); err == nil || mayBeSkipped(err) {
				t.Errorf("%q: got %v", content[:end], err)
			}
		}
	}
	whole := zipped(t, reportJSON)
	_, err := read(whole[:len(whole)-1])
	wantError(t, err, "the gzip data is cut short")
}

func TestOnlyAFileThatCannotBeLostEvidenceMayBeSkipped(t *testing.T) {
	for _, c := range []struct {
		name, content string
		skipped       bool
	}{
		{"TEST-cart.xml", "", false},
		{"TEST-cart.XML.gz", "\x1f", false},
		{"TEST-cart.xml", "\x00\x00\x00", false},
		{"junit.xml", "> npm test\n" + reportJSON, false},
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
		if _, err := readWithin(standardLimits(), c.name, c.content); err == nil || mayBeSkipped(err) != c.skipped {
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
		set           func(*limits, int)
		want          string
	}{
		{"size", reportJSON, len(reportJSON), func(l *limits, n int) { l.fileBytes = int64(n) }, "the file is larger"},
		{"size unzipped", zipped(t, padded), len(padded), func(l *limits, n int) { l.fileBytes = int64(n) }, "the file is larger"},
		{"free expansion", zipped(t, padded), len(padded), func(l *limits, n int) { l.freeBytes, l.ratio = int64(n), 1 }, "expands"},
		{"ratio", zipped(t, padded), (len(padded)-1)/len(zipped(t, padded)) + 1, func(l *limits, n int) { l.freeBytes, l.ratio = 0, int64(n) }, "expands"},
		{"XML depth", reportJSON, 4, func(l *limits, n int) { l.depth = n }, "nesting"},
		{"JSON depth", nestedJSON, 7, func(l *limits, n int) { l.depth = n }, "nesting"},
		{"XML token", inSuite(long), len(long), func(l *limits, n int) { l.tokenBytes = int64(n) }, "a single tag"},
		{"JSON token", `{"id":"` + long + `",` + measured + `}`, len(long) + 2, func(l *limits, n int) { l.tokenBytes = int64(n) }, "a single tag"},
		{"measurements", measuredIn, len(measuredIn), func(l *limits, n int) { l.measurementsBytes = int64(n) }, "the file is larger"},
	} {
		t.Run(c.name, func(t *testing.T) {
			l := standardLimits()
			c.set(&l, c.value)
			if _, err := readWithin(l, "results", c.content); err != nil {
				t.Errorf("at the limit: %v", err)
			}
			c.set(&l, c.value-1)
			_, err := readWithin(l, "results", c.content)
			wantError(t, err, c.want)
		})
	}
}

func TestASuiteNameHasALimit(t *testing.T) {
	named := func(length int) string { return `<testsuite name="` + strings.Repeat("x", length) + `"/>` }
	mustRead(t, named(maxSuiteNameBytes))
	_, err := read(named(maxSuiteNameBytes + 1))
	wantError(t, err, "a suite's name is larger")
}

func TestOnlyTheAttributesOfOneTagCountTowardsTheirLimit(t *testing.T) {
	tag := func(attributes int) string {
		return `<testcase name="a"` + strings.Repeat(` b="'"`, attributes-1) + `/>`
	}
	quoted := strings.Repeat(`b='c' `, 2*maxAttributes)
	mustRead(t, `<testsuite>`+tag(maxAttributes)+tag(maxAttributes)+`<!--`+quoted+`--><testcase name="`+quoted+`">`+
		quoted+`<![CDATA[`+quoted+`]]></testcase></testsuite>`)
	for _, text := range []string{tag(maxAttributes+1) + `</testsuite>`, strings.TrimSuffix(tag(2*maxAttributes), "/>")} {
		_, err := read(`<testsuite> ` + text)
		wantError(t, err, "limit of 10,000 attributes")
	}
}
