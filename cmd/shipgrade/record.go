package main

import (
	"errors"
	"fmt"
	"io/fs"

	"shipgrade/cmd/internal/replay"
	"shipgrade/grader/config"
	"shipgrade/grader/wording"
)

type recordCommand struct {
	Upstream   string   `required:"" help:"The service to record." placeholder:"URL"`
	Listen     string   `required:"" help:"The address, or port on loopback, that its callers use instead." placeholder:"ADDR"`
	Out        string   `required:"" help:"The HAR file to write." placeholder:"FILE"`
	Dependency []string `help:"Record calls to URL, which the service makes to this port on loopback instead." placeholder:"NAME=PORT:URL"`
	Proxy      string   `help:"Record outbound HTTP calls with a forward proxy at this address, or port on loopback." placeholder:"ADDR"`
	AllowHost  []string `help:"Let the proxy pass calls to these hosts only. Required off loopback." placeholder:"HOST"`
	Tunnel     []string `help:"Let the proxy tunnel HTTPS to this host, unrecorded." placeholder:"HOST"`

	Force           bool `help:"Replace the file if it exists."`
	KeepCredentials bool `help:"Write credentials as they are, not as placeholders."`
}

func (r *recordCommand) options(c *console) (o replay.RecorderOptions, err error) {
	o = replay.RecorderOptions{Listen: r.Listen, Proxy: r.Proxy, Allowed: r.AllowHost, Tunneled: r.Tunnel, Note: func(s string) { c.notef("%s", s) }}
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

func (r *recordCommand) Run(c *console) error {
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
	out, err := replay.HAROptions{KeepCredentials: r.KeepCredentials, Exclusive: !r.Force, Killable: true}.Create(r.Out)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("--out: %s exists; name another file, or replace it with --force", r.Out)
	} else if err != nil {
		return fmt.Errorf("--out %s: %w", r.Out, withoutPath(err))
	}
	defer roomForGarbage()()
	r.announce(c, recorder)
	tally, err := recorder.Record(c.ctx, out)
	if err = errors.Join(err, out.Close()); err != nil {
		return fmt.Errorf("--out %s: %w", r.Out, withoutPath(err))
	}
	r.sumUp(c, tally)
	return nil
}

func (r *recordCommand) announce(c *console, recorder *replay.Recorder) {
	for _, d := range recorder.Dependencies {
		c.notef("Have the service call %s at %s, which stands for %s.", d.Name, recorder.URLs[d.Name], d.URL)
	}
	if recorder.ProxyURL != "" {
		c.notef("Start the service with HTTP_PROXY=%s.", recorder.ProxyURL)
	}
	if r.KeepCredentials {
		c.notef("Credentials are written as they are. Keep the file private.")
	}
	c.notef("Recording %s to %s until Ctrl-C. Send its traffic to:", recorder.Upstream, r.Out)
	fmt.Fprintln(c.stdout, recorder.URL)
}

func (r *recordCommand) sumUp(c *console, tally replay.Tally) {
	if tally.Inbound+tally.Outbound == 0 {
		c.notef("No call came, so %s holds none.", r.Out)
		return
	}
	c.notef("Recorded %s and %s in %s.", wording.Plural(tally.Inbound, "inbound call"), wording.Plural(tally.Outbound, "outbound call"), r.Out)
	if tally.Unanswered > 0 {
		c.notef("%s got no answer.", wording.Plural(tally.Unanswered, "call"))
	}
	if tally.BodiesLeftOut > 0 {
		c.notef("Left out a body of %s: it was over 16 MiB, cut off, or in an unknown encoding.", wording.Plural(tally.BodiesLeftOut, "call"))
	}
}
