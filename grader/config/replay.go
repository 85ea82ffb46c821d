package config

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/pathglob"
	"shipgrade/grader/wording"
)

// Replay changes what a replay does, so no preview can show its effect.
type Replay struct {
	// Chaos rules are tried in order, and the first that fires on a mocked call changes it.
	Chaos []ChaosRule `json:"chaos,omitempty" validate:"max=100,dive"`
	// Seed picks the calls of the rules that take a share.
	Seed *int `json:"seed,omitzero" validate:"omitnil,gte=0,lte=1000000000"`
	// Passthrough holds the hosts, with or without a port, that get the calls which no mock matches.
	Passthrough Hosts     `json:"passthrough,omitempty" validate:"max=1000,dive,max=300"`
	AuthProbe   AuthProbe `json:"auth_probe,omitzero"`
}

// AuthProbe names the credential that the auth probe leaves out.
type AuthProbe struct {
	Header string `json:"header,omitempty" validate:"max=200"`
	Cookie string `json:"cookie,omitempty" validate:"max=200"`
	// AllowUnsafe also probes methods that may change data.
	AllowUnsafe bool `json:"allow_unsafe,omitzero"`
}

// On reports whether the probe is configured.
func (p AuthProbe) On() bool { return p.Header != "" || p.Cookie != "" }

// FaultKind is what a chaos rule does to a call.
type FaultKind string

// The kinds of fault.
const (
	FaultStatus FaultKind = "status"
	FaultDelay  FaultKind = "delay"
	FaultStall  FaultKind = "stall"
	FaultReset  FaultKind = "reset"
)

// ChaosRule injects a fault into mocked calls. It fires when all of its conditions hold.
type ChaosRule struct {
	// Dependency is a name or a host, and Endpoint a path pattern with or without a method. Empty is any.
	Dependency string `json:"dependency,omitempty" validate:"max=300,line"`
	Endpoint   string `json:"endpoint,omitempty" validate:"max=1000,line"`

	Fault  FaultKind `json:"fault" validate:"required,oneof=status delay stall reset"`
	Status *int      `json:"status,omitzero" validate:"omitnil,gte=400,lte=599"`
	// DelayMillis is the wait before the answer or the reset, and the longest that a stall lasts.
	DelayMillis *int `json:"delay_ms,omitzero" validate:"omitnil,gte=1,lte=600000"`

	Percent *float64 `json:"percent,omitzero" validate:"omitnil,gt=0,lte=100"`
	// The window, counted from the first call that the rule matches.
	AfterCalls   *int     `json:"after_calls,omitzero" validate:"omitnil,gte=0,lte=1000000000"`
	ForCalls     *int     `json:"for_calls,omitzero" validate:"omitnil,gte=1,lte=1000000000"`
	AfterSeconds *float64 `json:"after_seconds,omitzero" validate:"omitnil,gte=0,lte=86400"`
	ForSeconds   *float64 `json:"for_seconds,omitzero" validate:"omitnil,gt=0,lte=86400"`
}

var (
	chaosEndpoint = regexp.MustCompile(`^(?:([A-Z]+) +)?(/[^\s?]*)$`)
	httpToken     = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]*$")
)

// String lists every key that is set, so that two rules which differ read differently.
func (r *ChaosRule) String() string {
	text := string(r.Fault)
	addWhole := func(before string, n *int, after string) {
		if n != nil {
			text += before + wording.Commas(int64(*n)) + after
		}
	}
	add := func(before string, n *float64, after string) {
		if n != nil {
			text += before + wording.Number(*n) + after
		}
	}
	addWhole(" ", r.Status, "")
	addWhole(" (", r.DelayMillis, " ms)")
	text += " on " + cmp.Or(strings.TrimSpace(r.Dependency+" "+r.Endpoint), "any call")
	add(", ", r.Percent, "% of calls")
	addWhole(", after call ", r.AfterCalls, "")
	if r.ForCalls != nil {
		text += ", for " + wording.Plural(*r.ForCalls, "call")
	}
	add(", after ", r.AfterSeconds, " s")
	add(", for ", r.ForSeconds, " s")
	return text
}

// Matcher returns the test of whether the rule is for a call.
func (r *ChaosRule) Matcher() func(dependency, host, method, path string) bool {
	only, glob := r.target()
	return func(dependency, host, method, path string) bool {
		return (r.Dependency == "" || strings.EqualFold(r.Dependency, dependency) || strings.EqualFold(r.Dependency, host)) &&
			(only == "" || only == method) && pathglob.Match(glob, "/"+path)
	}
}

// target returns the method that the rule is for, or "" for any, and a glob of its paths.
func (r *ChaosRule) target() (method, glob string) {
	if r.Endpoint == "" {
		return "", "/**"
	}
	parts := chaosEndpoint.FindStringSubmatch(r.Endpoint)
	if parts == nil {
		return "", ""
	}
	return parts[1], strings.ReplaceAll(grader.WithoutParameterNames(" " + parts[2])[1:], "{}", "*")
}

func (c *Replay) check(problems *fields.Errors) {
	for i := range c.Chaos {
		c.Chaos[i].check("replay.chaos."+strconv.Itoa(i)+".", problems)
	}
	for _, i := range c.Passthrough.Invalid() {
		problems.Add("replay.passthrough."+strconv.Itoa(i), HostRule)
	}
	if !httpToken.MatchString(c.AuthProbe.Header) {
		problems.Add("replay.auth_probe.header", "must be the name of a header, without its value")
	}
	if !httpToken.MatchString(c.AuthProbe.Cookie) {
		problems.Add("replay.auth_probe.cookie", "must be the name of a cookie, without its value")
	}
	if c.AuthProbe.AllowUnsafe && !c.AuthProbe.On() {
		problems.Add("replay.auth_probe.header", "is required unless a cookie is named: the probe is off without either")
	}
}

func (r *ChaosRule) check(path string, problems *fields.Errors) {
	if _, glob := r.target(); glob == "" || !pathglob.Valid(glob) {
		problems.Add(path+"endpoint", "must be a path with or without a method, such as POST /charges or /stock/{id}; a last ** stands for the rest")
	}
	if r.Status != nil && r.Fault != FaultStatus {
		problems.Add(path+"status", "may be set only with the fault status")
	}
	if r.DelayMillis == nil && r.Fault == FaultDelay {
		problems.Add(path+"delay_ms", "is required with the fault delay")
	}
}
