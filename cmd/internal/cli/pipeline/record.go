package pipeline

import (
	"errors"
	"fmt"
	"io/fs"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/replay"
	"shipgrade/cmd/internal/replay/har"
	"shipgrade/cmd/internal/replay/record"
	"shipgrade/grader/config"
	"shipgrade/grader/wording"
)

type recordCommand struct {
	Upstream   string   `required:"" help:"The service to record." placeholder:"URL"`
	Listen     string   `required:"" help:"The address, or port on loopback, that its callers use instead." placeholder:"ADDR"`
	Out        string   `required:"" help:"The HAR file to write." placeholder:"FILE"`
	Dependency []string `help:"Record calls to URL, or statements to postgres://HOST:PORT, which the service makes to this port on loopback instead." placeholder:"NAME=PORT:URL"`
	Proxy      string   `help:"Record outbound HTTP calls with a forward proxy at this address, or port on loopback." placeholder:"ADDR"`
	AllowHost  []string `help:"Let the proxy pass calls to these hosts only. Required off loopback." placeholder:"HOST"`
	Tunnel     []string `help:"Let the proxy tunnel HTTPS to this host, unrecorded." placeholder:"HOST"`

	Force           bool `help:"Replace the file if it exists."`
	KeepCredentials bool `help:"Write credentials as they are, not as placeholders."`
}

func (r *recordCommand) options(c *console.Console) (o record.Options, err error) {
	o = record.Options{Listen: r.Listen, Proxy: r.Proxy, Allowed: r.AllowHost, Tunneled: r.Tunnel, Note: func(s string) { c.Notef("%s", s) }}
	switch {
	case r.Listen == "":
		return o, errors.New("--listen must be an address such as 127.0.0.1:8000")
	case r.Out == "":
		return o, errors.New("--out must name a file")
	case r.Proxy == "" && len(r.AllowHost)+len(r.Tunnel) > 0:
		return o, errors.New("--allow-host and --tunnel go only with --proxy")
	case len(o.Allowed.Invalid()) > 0:
		return o, errors.New("--allow-host " + config.HostRule)
	case len(o.Tunneled.Invalid()) > 0:
		return o, errors.New("--tunnel " + config.HostRule)
	}
	if o.Upstream, err = replay.ParseTarget(r.Upstream); err != nil {
		return o, fmt.Errorf("--upstream %w", err)
	}
	o.Dependencies, err = replay.ParseDependencies(r.Dependency)
	return o, err
}

func (r *recordCommand) Run(c *console.Console) error {
	options, err := r.options(c)
	if err != nil {
		return err
	}
	// The ports come first, so that one in use costs nobody a recording under --force.
	recorder, err := options.Start()
	if err != nil {
		return err
	}
	defer recorder.Close()
	out, err := har.Create(r.Out, har.Options{KeepCredentials: r.KeepCredentials, Exclusive: !r.Force, Killable: true})
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("--out: %s exists; name another file, or replace it with --force", r.Out)
	} else if err != nil {
		return fmt.Errorf("--out %s: %w", r.Out, console.WithoutPath(err))
	}
	r.announce(c, recorder)
	counts, err := recorder.Record(c.Ctx, out)
	if err = errors.Join(err, out.Close()); err != nil {
		return fmt.Errorf("--out %s: %w", r.Out, console.WithoutPath(err))
	}
	r.printSummary(c, counts)
	return nil
}

func (r *recordCommand) announce(c *console.Console, recorder *record.Recorder) {
	for _, d := range recorder.Dependencies {
		c.Notef("Have the service call %s at %s, which stands for %s.", d.Name, recorder.URLs[d.Name], d.URL)
	}
	if recorder.ProxyURL != "" {
		c.Notef("Start the service with HTTP_PROXY=%s.", recorder.ProxyURL)
	}
	if r.KeepCredentials {
		c.Notef("Credentials are written as they are. Keep the file private.")
	}
	c.Notef("Recording %s to %s until Ctrl-C. Send its traffic to:", recorder.Upstream, r.Out)
	fmt.Fprintln(c.Stdout, recorder.URL)
}

func (r *recordCommand) printSummary(c *console.Console, counts record.Counts) {
	if counts.Inbound+counts.Outbound+counts.Statements == 0 {
		c.Notef("No call came, so %s holds none.", r.Out)
		return
	}
	c.Notef("Recorded %s and %s in %s.", wording.Plural(counts.Inbound, "inbound call"), wording.Plural(counts.Outbound, "outbound call"), r.Out)
	if counts.Statements > 0 {
		c.Notef("It also holds %s, with the rows that they read. Keep it as private as the database.", wording.Plural(counts.Statements, "SQL statement"))
	}
	if counts.Unanswered > 0 {
		c.Notef("%s got no answer.", wording.Plural(counts.Unanswered, "call"))
	}
	if counts.BodiesLeftOut > 0 {
		c.Notef("Left out a body of %s: it was over 16 MiB, cut off, or in an unknown encoding.", wording.Plural(counts.BodiesLeftOut, "call"))
	}
}
