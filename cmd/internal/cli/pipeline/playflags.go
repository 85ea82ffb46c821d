package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/replay"
	"shipgrade/cmd/internal/replay/play"
	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
	"shipgrade/grader/wording"
)

// playFlags say how a recording is sent. Every command that replays takes them.
type playFlags struct {
	Origin      string        `placeholder:"URL" help:"Which origin of a capture with several to replay. By default the target's own, or else the one with the most calls."`
	Header      []string      `sep:"none" placeholder:"'NAME: VALUE'" help:"Send this in place of the recorded header. May be repeated."`
	Concurrency *int          `placeholder:"N" help:"The most calls under way at once. By default 8, or 1 with a database behind --dependency."`
	Rate        float64       `placeholder:"N" help:"The most calls in a second. By default there is no limit."`
	Unordered   bool          `help:"Let writes overtake reads and each other. A call still waits for the ids and tokens that it uses."`
	Timeout     time.Duration `default:"30s" help:"How long one call may take."`
	Wait        time.Duration `default:"30s" help:"How long to wait for the target to be ready."`
	ReadyPath   string        `placeholder:"PATH" help:"The target is ready when this path answers 2xx. By default, when it takes connections."`
	Proxy       string        `placeholder:"ADDR" help:"Mock the recorded outbound calls on this loopback address or port, for the service's HTTP_PROXY."`
	Dependency  []string      `sep:"none" placeholder:"NAME=PORT" help:"Mock a recorded dependency on this loopback port. With :postgres://HOST:PORT after it, observe that database instead. May be repeated."`
}

const defaultConcurrency, maxConcurrency = 8, 10_000

// listedOrigins is how many of a recording's origins a message names.
const listedOrigins = 12

// options checks the flags. Flag names the one that gave the target.
func (f *playFlags) options(flag, target string) (o play.Options, err error) {
	o = play.Options{
		Concurrency: *cmp.Or(f.Concurrency, new(defaultConcurrency)), AloneWithDatabase: f.Concurrency == nil,
		Rate: f.Rate, Repeat: 1, Unordered: f.Unordered, Timeout: f.Timeout, Wait: f.Wait, ReadyPath: f.ReadyPath,
		Header: http.Header{}, Getenv: os.Getenv,
	}
	if o.Target, err = replay.ParseTarget(target); err != nil {
		return o, fmt.Errorf("%s %w", flag, err)
	}
	switch {
	case o.Concurrency < 1 || o.Concurrency > maxConcurrency:
		return o, fmt.Errorf("--concurrency must be from 1 to %s", wording.Commas(maxConcurrency))
	case f.Rate != 0 && !(f.Rate >= 0.001 && f.Rate <= 1e9):
		return o, errors.New("--rate must be from 0.001 to 1,000,000,000 calls in a second")
	case f.Timeout <= 0:
		return o, errors.New("--timeout must be more than 0")
	case f.Wait < 0:
		return o, errors.New("--wait must not be negative")
	case f.ReadyPath != "" && f.ReadyPath[0] != '/':
		return o, errors.New("--ready-path must be a path on the target, such as /healthz")
	}
	for _, line := range f.Header {
		name, value, found := strings.Cut(line, ":")
		// An empty value is most often a variable that was not set.
		value = strings.TrimSpace(value)
		if !found || value == "" || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return o, errors.New("--header must be a name, a colon and a value, on one line")
		}
		o.Header.Add(name, value)
	}
	_, err = replay.ParseDependencies(f.Dependency)
	return o, err
}

func parseOrigin(flag string) (string, error) {
	if flag == "" {
		return "", nil
	}
	if u, err := url.Parse(flag); err == nil && u.Host != "" && u.Scheme != "" && strings.Trim(u.Path, "/") == "" {
		return collect.Origin(u), nil
	}
	return "", errors.New("--origin must be a scheme and a host, such as https://shop.example.com")
}

// readRecording reads the calls to one origin, and sets the request's if there are several.
func (f *playFlags) readRecording(c *console.Console, req *collect.Request, target *url.URL) (recorded *collect.Recorded, err error) {
	if req.Origin, err = parseOrigin(f.Origin); err != nil {
		return nil, err
	}
	if recorded, err = collect.ReadRecording(c.Ctx, *req); err != nil {
		return nil, err
	}
	origins := slices.DeleteFunc(recorded.ByCalls(), func(origin string) bool { return origin == "" })
	named := wording.List(origins[:min(len(origins), listedOrigins)])
	switch {
	case req.Origin != "" && recorded.Inbound.Len() == 0:
		return nil, fmt.Errorf("--origin: the recording has no call to %s; it has calls to %s", req.Origin, cmp.Or(named, "no origin"))
	case len(origins) < 2:
		return recorded, nil
	case req.Origin == "":
		req.Origin = origins[0]
		if recorded.Origins[collect.Origin(target)] > 0 {
			req.Origin = collect.Origin(target)
		}
		if err := recorded.Keep(req.Origin); err != nil {
			return nil, err
		}
	}
	c.Notef("The recording has calls to %s: %s. Replaying the %s to %s; --origin picks another.",
		wording.Plural(len(origins), "origin"), named, wording.Plural(recorded.Inbound.Len(), "call"), req.Origin)
	return recorded, nil
}

// mock starts the mocks that the flags ask for, and returns what stops them.
func (f *playFlags) mock(c *console.Console, player *play.Player, recorded *collect.Recorded) (stop func(), err error) {
	dependencies, err := replay.ParseDependencies(f.Dependency)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(recorded.SQL, func(call *evidence.SQLCall) bool {
		return !slices.ContainsFunc(dependencies, func(d replay.Dependency) bool { return d.Name == call.Dependency })
	}); i >= 0 {
		c.Notef("The recording's database will not be mocked or compared without --dependency %s=PORT.", collect.Printable(recorded.SQL[i].Dependency))
	}
	if f.Proxy == "" && len(f.Dependency) == 0 {
		if len(recorded.Outbound) > 0 {
			c.Notef("The recording's %s will not be mocked without --proxy or --dependency.", wording.Plural(len(recorded.Outbound), "outbound call"))
		}
		return func() {}, nil
	}
	mocks, err := player.Mock(recorded, f.Proxy, dependencies)
	if err != nil {
		return nil, err
	}
	if f.Proxy != "" {
		c.Notef("Mocking outbound calls for HTTP_PROXY=%s", mocks.ProxyURL())
	}
	for _, d := range dependencies {
		if d.IsDatabase() {
			c.Notef("Observing %s on %s, which stands for %s", d.Name, mocks.URL(d.Name), d.URL)
		} else {
			c.Notef("Mocking %s on %s", d.Name, mocks.URL(d.Name))
		}
	}
	return mocks.Close, nil
}
