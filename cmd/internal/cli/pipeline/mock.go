package pipeline

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/replay"
	"shipgrade/cmd/internal/replay/mock"
	"shipgrade/cmd/internal/replay/play"
	"shipgrade/grader/collect"
	"shipgrade/grader/endpoint"
	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
	"shipgrade/grader/sqlshape"
	"shipgrade/grader/wording"
)

type mockCommand struct {
	Recording  []string `arg:"" help:"HAR or RRPair files, folders of them, or quoted patterns."`
	Dependency []string `sep:"none" placeholder:"NAME=PORT" help:"Serve a dependency on this loopback port. By default each has the port that it had when recorded, or else a free one."`
	Proxy      string   `placeholder:"ADDR" help:"Also serve the HTTP calls on this loopback address or port, for the service's HTTP_PROXY."`
}

func (m *mockCommand) Run(c *console.Console) error {
	dependencies, err := replay.ParseDependencies(m.Dependency)
	if err != nil {
		return err
	}
	var request collect.Request
	if request.Recording, err = inputs(m.Recording); err != nil {
		return err
	}
	recorded, err := collect.ReadRecording(c.Ctx, request)
	if err != nil {
		return err
	}
	if dependencies = withRecorded(dependencies, recorded); len(dependencies) == 0 {
		return errors.New("the recording has no outbound call and no statement to mock; record them with --dependency or --proxy")
	}
	c.Stderr = &sharedWriter{to: c.Stderr}
	var matched, missed atomic.Int64
	count := func(outcome evidence.MockOutcome, explain func() string) {
		switch outcome {
		case evidence.MockMatched:
			matched.Add(1)
		case evidence.MockMissed:
			missed.Add(1)
			c.Notef("%s", mask.Text(explain()))
		}
	}
	mocks, err := mock.Start(recorded.All, mock.Options{
		SQL: recorded.SQL, Proxy: m.Proxy, Dependencies: dependencies, Secret: play.Secrets(os.Getenv), Note: func(s string) { c.Notef("%s", s) },
		OnCall: func(e *evidence.Exchange) {
			count(e.Mock, func() string {
				return e.Dependency + " " + e.Method + " " + endpoint.Fold(e.URL.EscapedPath()) + ": " + e.Nearest.Explain()
			})
		},
		OnSQL: func(call *evidence.SQLCall) {
			if !call.Chatter {
				count(call.Mock, func() string {
					return call.Dependency + " " + wording.Clip(sqlshape.Of(call.SQL), 500) + ": " + call.ExplainMiss()
				})
			}
		},
	})
	if err != nil {
		return err
	}
	c.Notef("Mocking until Ctrl-C:")
	if m.Proxy != "" {
		fmt.Fprintf(c.Stdout, "HTTP_PROXY=%s\n", mocks.ProxyURL())
	}
	for _, d := range dependencies {
		fmt.Fprintf(c.Stdout, "%s=%s\n", collect.Printable(d.Name), mocks.URL(d.Name))
	}
	<-c.Ctx.Done()
	mocks.Close()
	c.Notef("Answered %s, and missed %s.", wording.Plural(matched.Load(), "call"), wording.Commas(missed.Load()))
	return nil
}

// withRecorded adds the dependencies of a recording that no flag names.
func withRecorded(given []replay.Dependency, recorded *collect.Recorded) []replay.Dependency {
	add := func(name string, port uint16) {
		if slices.ContainsFunc(given, func(d replay.Dependency) bool { return d.Name == name }) {
			return
		}
		d := replay.Dependency{Name: name, Port: fmt.Sprint(port)}
		if slices.ContainsFunc(given, func(other replay.Dependency) bool { return other.Port == d.Port }) {
			d.Port = "0"
		}
		given = append(given, d)
	}
	for _, e := range recorded.Outbound {
		add(e.Dependency, e.Port)
	}
	for _, call := range recorded.SQL {
		add(call.Dependency, call.Port)
	}
	return given
}
