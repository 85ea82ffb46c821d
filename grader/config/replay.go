package config

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/pathglob"
	"shipgrade/grader/sqlshape"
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
	// FaultSQLState is to a statement what FaultStatus is to an HTTP call.
	FaultSQLState FaultKind = "sqlstate"
)

// SQLState is the code of a database's error, such as 40001 or 57P01.
type SQLState string

// UnmarshalJSONFrom also takes a code that YAML read as a number. That drops the zero of 08006, and takes
// a code below 08000 for octal, which then stays too short to be valid.
func (s *SQLState) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '0' {
		return json.UnmarshalDecode(dec, (*string)(s))
	}
	digits, err := dec.ReadValue()
	*s = SQLState(digits)
	if len(*s) == len("8006") && *s >= "8000" {
		*s = "0" + *s
	}
	return err
}

// ChaosRule injects a fault into mocked calls and SQL statements. It fires when all of its conditions hold.
type ChaosRule struct {
	// Dependency is a name or a host, and Endpoint a path pattern with or without a method. Empty is any.
	Dependency string `json:"dependency,omitempty" validate:"max=300,line"`
	Endpoint   string `json:"endpoint,omitempty" validate:"max=1000,line"`
	// Statement is a part of a statement's shape, in any case. A rule with one is for no HTTP call.
	Statement string `json:"statement,omitempty" validate:"max=1000,line"`

	Fault    FaultKind `json:"fault" validate:"required,oneof=status delay stall reset sqlstate"`
	Status   *int      `json:"status,omitzero" validate:"omitnil,gte=400,lte=599"`
	SQLState SQLState  `json:"sqlstate,omitempty"`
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
	// The classes 00 to 02 are no errors.
	errorState = regexp.MustCompile(`^(?:0[3-9A-Z]|[1-9A-Z][0-9A-Z])[0-9A-Z]{3}$`)
	httpToken  = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]*$")
)

// String lists every key that is set, so that two rules which differ read differently.
func (r *ChaosRule) String() string {
	text := strings.TrimSpace(string(r.Fault) + " " + string(r.SQLState))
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
	text += " on " + cmp.Or(strings.TrimSpace(r.Dependency+" "+r.Endpoint+r.Statement), "any call")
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
		return r.Fault != FaultSQLState && r.Statement == "" && r.isFor(dependency, host) && (only == "" || only == method) && pathglob.Match(glob, "/"+path)
	}
}

// StatementMatcher returns the test of whether the rule is for a statement.
func (r *ChaosRule) StatementMatcher() func(dependency, sql string) bool {
	part := strings.ToLower(sqlshape.Of(r.Statement))
	return func(dependency, sql string) bool {
		return r.Fault != FaultStatus && r.Endpoint == "" && r.isFor(dependency, "") && (part == "" || strings.Contains(strings.ToLower(sqlshape.Of(sql)), part))
	}
}

func (r *ChaosRule) isFor(dependency, host string) bool {
	return r.Dependency == "" || strings.EqualFold(r.Dependency, dependency) || strings.EqualFold(r.Dependency, host)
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
	switch {
	case r.SQLState != "" && r.Fault != FaultSQLState:
		problems.Add(path+"sqlstate", "may be set only with the fault sqlstate")
	case r.SQLState != "" && !errorState.MatchString(string(r.SQLState)):
		problems.Add(path+"sqlstate", `must be an error's five digits or capitals, such as "40001" or "57P01"`)
	}
	switch {
	case r.Endpoint != "" && (r.Statement != "" || r.Fault == FaultSQLState):
		problems.Add(path+"endpoint", "is for HTTP calls, so it goes with neither a statement nor the fault sqlstate")
	case r.Statement != "" && r.Fault == FaultStatus:
		problems.Add(path+"fault", "status is for HTTP calls; a statement takes sqlstate, delay, stall or reset")
	case r.Statement != "" && sqlshape.Of(r.Statement) == "":
		problems.Add(path+"statement", "must be a part of a statement, such as INSERT INTO orders; comments are not matched")
	}
	if r.DelayMillis == nil && r.Fault == FaultDelay {
		problems.Add(path+"delay_ms", "is required with the fault delay")
	}
}
