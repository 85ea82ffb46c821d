package tests

import (
	"errors"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/formats/internal/scan"
)

// GoEvent is a line of go test -json. Those of a build have an ImportPath and no Package.
type GoEvent struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
	Elapsed                       float64
}

var (
	goEventStart = regexp.MustCompile(`^\s*\{\s*"(?:Time|Action|Package|ImportPath|Test|Output|Elapsed|FailedBuild)"\s*:`)
	goEventLine  = regexp.MustCompile(`(?m)^\s*\{\s*"(?:Time|Action|Package|ImportPath|Test|Output|Elapsed)"\s*:`)
	goAction     = regexp.MustCompile(`"Action"\s*:\s*"(?:start|run|output|pass|fail|skip|build-output|build-fail)"`)
	goSubject    = regexp.MustCompile(`"(?:Package|ImportPath|Test)"\s*:`)
)

// IsGoTest recognizes the output of go test -json, in which plain text may be mixed.
func IsGoTest(head *scan.Head) bool {
	return !head.Prose && (head.IsLines() || head.JSONKey == "Action") &&
		goAction.Match(head.Text) && goSubject.Match(head.Text) && goEventLine.Match(head.Text)
}

// ParseGoEvent reads a line of go test -json. Plain text gives an event with no Action.
func ParseGoEvent(line string) (e GoEvent, err error) {
	if !strings.HasPrefix(line, `{"Time":"`) && !goEventStart.MatchString(line) {
		return e, nil
	}
	if json.Unmarshal([]byte(line), &e, jsontext.AllowInvalidUTF8(true)) != nil {
		return GoEvent{}, errors.New("the event is broken, as when two programs write to one file")
	}
	return e, nil
}
