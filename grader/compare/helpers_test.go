package compare

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/comparetest"
	"shipgrade/grader/config"
	"shipgrade/grader/endpoint"
	"shipgrade/grader/evidence"
	"shipgrade/grader/testkit"
)

const (
	uuidA = "3f2b8c1e-7a4d-4e6f-9b0a-1c2d3e4f5a6b"
	uuidB = "9d8c7b6a-5f4e-4d3c-8b2a-190807060504"
	uuidC = "c0ffee11-2233-4455-8677-8899aabbccdd"
	uuidD = "d15ea5e0-0a1b-4c2d-9e3f-405162738495"
)

// callsOf makes a call of each line. Each starts a second after the one before, or with it if the line starts with "& ".
func callsOf(start time.Time, lines []string) (calls []*evidence.Exchange) {
	for i, line := range lines {
		line, beside := strings.CutPrefix(line, "& ")
		if i > 0 && !beside {
			start = start.Add(time.Second)
		}
		calls = append(calls, comparetest.Exchange(start, line))
	}
	return calls
}

func compared(t testing.TB, config config.Collection, recorded, noise, replayed []*evidence.Exchange) []Result {
	t.Helper()
	c, err := New(&config)
	testkit.Must(t, err)
	for run, calls := range map[*callstore.Run][]*evidence.Exchange{c.Recording: recorded, c.Noise: noise, c.Replay: replayed} {
		for _, e := range calls {
			run.Add(e, e.Method+" "+endpoint.Fold(e.URL.EscapedPath()))
		}
	}
	return slices.Collect(c.Results(t.Context()))
}

// differences writes each as the recorded call's number, the check and the field.
func differences(results []Result) string {
	var all []string
	for _, r := range results {
		for _, d := range r.Differences {
			all = append(all, strings.TrimSpace(fmt.Sprint(r.Recorded, " ", d.Check, " ", d.Field)))
		}
	}
	return strings.Join(all, "; ")
}

// scenario is runs as lines of script, and the differences that they must give.
type scenario struct {
	name, recorded, replayed, want string
	noise                          string
	config                         config.Collection
}

func lines(text string) (all []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" {
			all = append(all, strings.NewReplacer("<A>", uuidA, "<B>", uuidB, "<C>", uuidC, "<D>", uuidD, `<NL>`, "\n").Replace(line))
		}
	}
	return all
}

func (s scenario) results(t *testing.T) []Result {
	t.Helper()
	return compared(t, s.config, callsOf(comparetest.RecordedStart(), lines(s.recorded)),
		callsOf(comparetest.RecordedStart().Add(time.Hour), lines(s.noise)), callsOf(comparetest.ReplayedStart(), lines(s.replayed)))
}

func check(t *testing.T, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			testkit.Same(t, "the differences", differences(s.results(t)), s.want)
		})
	}
}

// got is a scenario of one GET with two bodies, and posted of one POST.
func got(name, recorded, replayed, want string) scenario {
	return scenario{name: name, recorded: "GET /x => 200 " + recorded, replayed: "GET /x => 200 " + replayed, want: want}
}

func posted(name, recorded, replayed, want string) scenario {
	return scenario{name: name, recorded: "POST /x => 201 " + recorded, replayed: "POST /x => 201 " + replayed, want: want}
}

func (s scenario) under(config config.Collection) scenario {
	s.config = config
	return s
}

func runs(name, recorded, replayed, want string) scenario {
	return scenario{name: name, recorded: recorded, replayed: replayed, want: want}
}

// each repeats a line of script, with each value in place of every #.
func each(line string, values ...int) (text string) {
	for _, n := range values {
		text += strings.ReplaceAll(line, "#", strconv.Itoa(n)) + "\n"
	}
	return text
}
