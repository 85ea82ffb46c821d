package formats

import (
	"archive/tar"
	"strings"
	"testing"
)

func TestATableIsFoundUnderATitleAndWithAnyDelimiter(t *testing.T) {
	for _, above := range []string{"sep=,\n", "\"sep=,\"\r\n", "Load test of cart\n\n", "# build: 7\n# host: \"a\n,,,\n"} {
		wantLoad(t, above+"timeStamp,elapsed,label,success\n1,7,a,false\n", "a 7ms 0 true bad")
		wantStatements(t, above+csvLog, "SELECT \"a\",\nb ! e")
	}
	for _, delimiter := range []string{";", "\t"} {
		wantStatements(t, strings.ReplaceAll(csvLog, ",", delimiter), "SELECT \"a\""+delimiter+"\nb ! e")
	}
	const row = "1700000000000,7,a,200,OK,t 1-1,text,true\n"
	wantLoad(t, "sep=,\n"+row, "a 7ms 200 true good")
	_, err := read(row[9:] + row)
	wantError(t, err, "no known kind")
	_, err = read("Title\n\ntimeStamp,elapsed,label,success\n1,7\n")
	wantError(t, err, "line 4: the row has 2 fields")
}

func TestOrdinaryFilesOfAResultsFolderMayBeSkipped(t *testing.T) {
	const statement = "[1] LOG:  statement: SELECT 1\n"
	var archive strings.Builder
	if err := tar.NewWriter(&archive).WriteHeader(&tar.Header{Name: "db.log", Size: int64(len(statement))}); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"tsconfig.json":  "{\n  // strict\n  \"a\": 1\n}",
		"jsconfig.json":  "\n{\"a\": 1, /* b */ \"c\": 2}",
		"launch.json":    `{"a": [1, 2,], }`,
		".eslintrc.json": "/* generated */\n{}",
		"stats.json":     `{"mean": NaN}`,
		"logs.tar.gz":    zipped(t, archive.String()+statement),
		"index.html":     "<!doctype html><html>\n" + combinedLine + "\n",
		"README.md":      "# Logs\n```\n" + statement + "```\n",
		"NOTES.md":       "```\ntimeStamp,elapsed,label,success\n```\n",
	} {
		if _, err := readWithin(standardLimits(), name, content); !mayBeSkipped(err) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestEvidenceWithACommentOrHalfAHeaderIsNotSkipped(t *testing.T) {
	for name, content := range map[string]string{"a.json": "// ours\n" + measuredIn, "b.json": "{// ours\n" + measured + "}", "c.csv": "timeStamp,elap"} {
		if _, err := readWithin(standardLimits(), name, content); err == nil || mayBeSkipped(err) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestALastLineWithNoBreakIsCutOnlyIfItShowsSo(t *testing.T) {
	const start = "[1] LOG:  statement: "
	const before = start + "SELECT a FROM t WHERE b = 1\n" + start + "SELECT a\n"
	for _, log := range []string{
		before + start + "SELECT a FROM t", before + start + "DELETE FROM t WHERE a = 'x", before + start + "BEGIN /*trace", before + "[1] LOG:  ",
		csvLog[:len(csvLog)-len(`,"psql"`)-1],
		combinedLine + "\n" + strings.TrimSuffix(combinedLine, ` "agent [1]"`), combinedLine + "\n1",
	} {
		_, err := readLog(log)
		wantError(t, err, "line ")
	}
	for _, log := range []string{before + start + "SELECT a", before + start + "COMMIT", "starting\nlistening\n" + combinedLine + "\nbye"} {
		if got := mustReadLog(t, log); len(got.notices) != 1 {
			t.Errorf("%q: got the notices %q", log, got.notices)
		}
	}
}

func TestARowHasALimitOnItsFields(t *testing.T) {
	_, err := read("timeStamp,elapsed,label,success\n" + strings.Repeat(",", maxRowDelimiters+headBytes))
	wantError(t, err, "line 2: the row holds more than the limit")
}

func TestAVegetaErrorDoesNotRepeatItsURL(t *testing.T) {
	wantLoad(t, `{"attack":"","seq":0,"code":0,"latency":0,"url":"/a","error":"Get \"http://shop:80/reset/s3cr3t\": dial tcp: refused"}`,
		"/a 0ms 0 false bad dial tcp: refused")
}

func TestARecordHasALimitOnItsValuesButNotOnCommasInText(t *testing.T) {
	const many = maxRecordValues + headBytes
	tool := func(members string) string {
		return `{"version":"2.1.0","runs":[{"results":[],"tool":{` + members + `}}]}`
	}
	mustRead(t, tool(`"a":"\"`+strings.Repeat(",", many)+`"`))
	_, err := read(tool(`"a":["\\",` + strings.Repeat("0,", many) + `0]`))
	wantError(t, err, "a single record holds more than the limit")
}
