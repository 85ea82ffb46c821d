package tests

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

var ctrfResults = regexp.MustCompile(`"results"\s*:\s*\{(?s:.*)(?:"tool"\s*:\s*\{(?s:.*)"(?:summary|tests)"\s*:|"summary"\s*:\s*\{[^{}]*"pending")`)

// IsCTRF recognizes the Common Test Report Format.
func IsCTRF(head *scan.Head) bool {
	return head.JSONKey == "reportFormat" && bytes.Contains(head.Text, []byte(`"CTRF"`)) || head.JSONKey == "results" && ctrfResults.Match(head.Text)
}

type ctrfRun struct {
	*results
	tool    string
	summary struct {
		Tests  int64 `json:"tests"`
		Failed int64 `json:"failed"`
	}
	// attempts counts what some reporters add to the summary beyond the list: retries, and failures that were expected.
	attempts tally
	// file is that of the last test, and firstBlocks are the blocks around the first test in it.
	file        string
	firstBlocks []string
}

type ctrfTest struct {
	Name      string    `json:"name"`
	Suite     ctrfSuite `json:"suite"`
	Status    string    `json:"status"`
	RawStatus string    `json:"rawStatus"`
	Millis    float64   `json:"duration"`
	Message   string    `json:"message"`
	Trace     string    `json:"trace"`
	File      string    `json:"filePath"`
	Line      int       `json:"line"`
	Retries   int32     `json:"retries"`
	Flaky     bool      `json:"flaky"`
}

// ctrfSuite is a list of titles, which older reports join with " > ".
type ctrfSuite []string

// UnmarshalJSONFrom reads either form.
func (s *ctrfSuite) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '"' {
		return json.UnmarshalDecode(dec, (*[]string)(s))
	}
	token, err := dec.ReadToken()
	if err == nil {
		const mostTitles = 200
		*s = strings.SplitN(token.String(), " > ", mostTitles)
	}
	return err
}

// ReadCTRF sends a case for each test in the list.
func ReadCTRF(f *scan.Source, sink *evidence.Sink) error {
	sent, err := newResults(f, sink)
	if err != nil {
		return err
	}
	tool := ctrfTool(f)
	return f.EachDocument(func(tokens *scan.JSON) error {
		start, r := sent.tally, &ctrfRun{results: sent, tool: tool}
		err := tokens.Member("results", func() error {
			return tokens.Members(func(key string) error {
				switch key {
				case "summary":
					return tokens.Decode(&r.summary)
				case "tests":
					return tokens.List(r.test)
				}
				return tokens.Skip()
			})
		})
		if err != nil {
			return err
		}
		return r.checkTotals("", tally{tests: r.summary.Tests, failed: r.summary.Failed}.since(r.attempts), start)
	})
}

// ctrfTool reads only as far as the runner's name. The reading that follows says what is wrong with the file.
func ctrfTool(f *scan.Source) string {
	var tool struct {
		Name string `json:"name"`
	}
	_ = f.EachDocument(func(tokens *scan.JSON) error {
		return tokens.Member("results", func() error {
			return tokens.Member("tool", func() error { return cmp.Or(tokens.Decode(&tool), errors.New("found")) })
		})
	})
	return strings.ToLower(tool.Name)
}

func (r *ctrfRun) test(tokens *scan.JSON) error {
	var test ctrfTest
	if err := tokens.Decode(&test); err != nil {
		return err
	}
	c := evidence.TestCase{SuiteID: int(r.tests), File: test.File, Line: test.Line, Duration: durationOf(test.Millis, time.Millisecond)}
	r.name(&c, &test)
	retries := int64(max(test.Retries, 0))
	r.attempts.tests, r.attempts.failed = r.attempts.tests+retries, r.attempts.failed+retries
	switch status, rawFailure := strings.ToLower(test.Status), isFailedStatus(test.RawStatus); {
	case status == "passed" && rawFailure:
		r.attempts.failed++
	case status == "passed" && (test.Flaky || retries > 0):
		c.Outcome = evidence.Flaky
	case status == "passed":
	case status == "skipped", status == "pending", status == "other" && !rawFailure:
		c.Outcome = evidence.Skipped
	default:
		c.Outcome = evidence.Failed
	}
	if c.Outcome == evidence.Failed || c.Outcome == evidence.Flaky {
		explain(&c, test.Message, test.Trace)
	}
	return tokens.At(r.send(c))
}

// name names a test as its runner's own format does, where the runner is known.
func (r *ctrfRun) name(c *evidence.TestCase, test *ctrfTest) {
	file := slices.IndexFunc(test.Suite, func(title string) bool { return title != "" && strings.HasSuffix(test.File, title) })
	blocks := test.Suite[file+1:]
	if test.File != r.file {
		r.file, r.firstBlocks = test.File, blocks
	}
	switch {
	case r.tool == "playwright" && file >= 0:
		c.Suite, c.Name = test.Suite[file], joinTitles(strings.Join(blocks, " › "), test.Name)
	case r.tool == "jest" && file >= 0:
		nameJestTest(c, r.firstBlocks, blocks, strings.TrimPrefix(test.Name, strings.Join(blocks, " ")+" "))
	case len(test.Suite) == 0:
		c.Suite, c.SuiteIsFile, c.Name = test.File, true, test.Name
	default:
		c.Suite, c.Name = strings.Join(test.Suite, " › "), test.Name
	}
}
