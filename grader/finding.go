package grader

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/testhistory"
	"shipgrade/grader/wording"
)

// Severity ranks a Security finding.
type Severity string

// The severities.
const (
	Low      Severity = "low"
	Medium   Severity = "medium"
	High     Severity = "high"
	Critical Severity = "critical"
)

func (s Severity) exceeds(other Severity) bool {
	order := []Severity{Low, Medium, High, Critical}
	return slices.Index(order, s) > slices.Index(order, other)
}

// Finding is one fault, with the number of units (assertions, calls, statements, lines) that show it.
type Finding struct {
	// Key names the same fault on every report. Normalize sets it, whatever the input said.
	Key      string   `json:"key,omitempty"`
	Part     string   `json:"part,omitempty"`
	Check    string   `json:"check"`
	Endpoint string   `json:"endpoint,omitempty"`
	Field    string   `json:"field,omitempty"`
	Severity Severity `json:"severity,omitempty"`
	Count    int64    `json:"count"`
	Detail   string   `json:"detail,omitempty"`
	// File and Line are a place in the source that shows it, and are no part of its key. File starts at the
	// top of the repository if it was found there, and is otherwise as a tool wrote it. Line is 0 if unknown.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitzero"`
	// History is what the server knew of a failed test when it graded the report, in one line.
	History string `json:"history,omitempty"`
	// Recorded and Replayed are one value from each side of a comparison.
	Recorded string `json:"recorded,omitempty"`
	Replayed string `json:"replayed,omitempty"`
	// Traces are the trace ids of the requests it hit. Normalize turns them into Related and drops them.
	Traces  []string  `json:"traces,omitempty"`
	Related []Related `json:"related,omitempty"`
	// Aliases are the other names under which its units may have been accepted.
	Aliases []Alias `json:"aliases,omitempty"`
}

// MarkedFinding is a finding with what one report knows of it.
type MarkedFinding struct {
	Finding Finding `json:"finding"`
	// New is whether the base lacked it. Without a base, none is new.
	New   bool  `json:"new"`
	Cover Cover `json:"accepted,omitzero"`
}

// NewFindings counts a report's open findings that its base lacked, and lists the first few.
type NewFindings struct {
	Count int64        `json:"count"`
	First []NewFinding `json:"first"`
}

// NewFinding is one of them: what names it, then all of it.
type NewFinding struct {
	Family   Family  `json:"family"`
	Check    string  `json:"check"`
	Endpoint string  `json:"endpoint,omitempty"`
	Field    string  `json:"field,omitempty"`
	Finding  Finding `json:"finding"`
}

// FindingCounts counts a family's findings on one report. New and Still are among the open ones.
type FindingCounts struct {
	New      int64 `json:"new"`
	Still    int64 `json:"still_there"`
	Accepted int64 `json:"accepted"`
	Gone     int64 `json:"gone"`
}

// UnmarshalJSONFrom reads a finding whose count, if left out, is 1.
func (f *Finding) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	type plain Finding
	f.Count = 1
	return json.UnmarshalDecode(dec, (*plain)(f))
}

// Title names the finding in one line.
func (f *Finding) Title() string {
	if title := strings.TrimSuffix(strings.TrimPrefix(f.Endpoint+" · "+f.Field, " · "), " · "); title != "" {
		return title
	}
	return f.Check
}

// Times is how often the fault was seen: its count, less the parents of a Go subtest that count with it.
func (f *Finding) Times() int64 {
	times := f.Count
	for _, a := range f.Aliases {
		if f.Part == PartTests && a.Field != "" && strings.HasPrefix(f.Field, a.Field+"/") {
			times -= a.Count
		}
	}
	return max(times, 1)
}

// Test returns the test that the finding is a failure or a retry of, if it is one.
func (f *Finding) Test() (testhistory.Name, bool) {
	return testhistory.Name{Suite: f.Endpoint, Name: f.Field}, f.Part == PartTests && (f.Check == CheckTestFailed || f.Check == CheckFlaky)
}

// TestFinding returns the finding, without a detail, that a test's failure or retry makes, by its check.
func TestFinding(check string, test testhistory.Name) *Finding {
	f := &Finding{Part: PartTests, Check: check, Endpoint: test.Suite, Field: test.Name, Count: 1}
	f.clean(Regression)
	return f
}

// Remedy names the work that a finding calls for, or is "" in a family that has no such split.
func (f *Finding) Remedy(family Family) string {
	if remedy := family.info().remedy; remedy != nil {
		return remedy(f)
	}
	return ""
}

// serverError finds a 5xx among a finding's fields. No spec is wrong to leave one out.
var serverError = regexp.MustCompile(`(?:^|` + problemSeparator + `)5\d\d(?:$|` + problemSeparator + `)`)

func specRemedy(f *Finding) string {
	for check := range strings.SplitSeq(f.Check, problemSeparator) {
		unlisted := check == CheckUndocumentedStatus && !serverError.MatchString(f.Field)
		if check != CheckUndocumentedEndpoint && !unlisted && check != CheckRequestSchema {
			return "Fix in code"
		}
	}
	return "Update the spec"
}

// Informational reports whether the finding stands outside its family's rate.
func (f *Finding) Informational() bool {
	switch f.Check {
	case CheckNoRecovery, CheckThresholdCrossed, CheckTestsMissing, CheckStatusClassNotExercised, CheckEndpointNotInProduction, CheckFieldAdded, CheckFlaky, CheckFileNotMeasured:
		return true
	}
	return false
}

// clean makes the finding's text safe to store and print, and gives it its key. The key is taken
// of the cleaned text and cleaning twice changes nothing, so a runner and a server agree on it.
func (f *Finding) clean(family Family) {
	f.Check, f.Endpoint, f.Field = wording.CleanName(f.Check), wording.CleanName(f.Endpoint), wording.CleanName(f.Field)
	f.Detail = wording.CleanText(f.Detail, wording.MaxDetailBytes)
	f.Recorded, f.Replayed = wording.CleanText(f.Recorded, wording.MaxNameBytes), wording.CleanText(f.Replayed, wording.MaxNameBytes)
	f.File = wording.CleanName(f.File)
	if f.File == "" || f.Line < 0 || f.Line > math.MaxInt32 {
		f.Line = 0
	}
	f.History = wording.CleanName(f.History)
	f.Aliases = cleanAliases(f.Aliases)
	f.Key = wording.Digest(strings.Join([]string{string(family), f.Part, f.Check, WithoutParameterNames(f.Endpoint), f.Field, string(f.Severity)}, "\x00"))
}

var pathParameter = regexp.MustCompile(`\{[\w.-]+\}`)

// WithoutParameterNames returns an HTTP endpoint without the names of its parameters, so that renaming
// {id} to {orderId} in a spec changes no key and ends no acceptance.
func WithoutParameterNames(endpoint string) string {
	before, path, ok := strings.Cut(endpoint, " /")
	if !ok || !strings.Contains(path, "{") || strings.Contains(path, " ") {
		return endpoint
	}
	return before + " /" + pathParameter.ReplaceAllLiteralString(path, "{}")
}

// merged cleans findings, adds up those that share a key, and puts the weightiest first.
func (i *FamilyInfo) merged(findings []Finding) []Finding {
	at := make(map[string]int, len(findings))
	kept := findings[:0]
	for _, f := range findings {
		f.clean(i.Family)
		if first, seen := at[f.Key]; seen {
			kept[first].Count = min(kept[first].Count+f.Count, maxCount)
			if f.Part == PartTests {
				kept[first].Detail = wording.Clip(wording.JoinReasons(kept[first].Detail, f.Detail), wording.MaxDetailBytes)
			}
			kept[first].Traces = append(kept[first].Traces, f.Traces...)
			kept[first].Aliases = AddAliases(kept[first].Aliases, f.Aliases...)
			continue
		}
		at[f.Key] = len(kept)
		kept = append(kept, f)
	}
	slices.SortFunc(kept, func(a, b Finding) int {
		if order := cmp.Or(cmp.Compare(i.urgency(&a), i.urgency(&b)), cmp.Compare(b.Count, a.Count)); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.Endpoint, b.Endpoint), strings.Compare(a.Field, b.Field), strings.Compare(a.Key, b.Key))
	})
	return kept
}

// urgency is lowest for findings that cap the letter and highest for those that move nothing.
func (i *FamilyInfo) urgency(f *Finding) int {
	if c, ok := i.ceilingOf(f); ok {
		return c.letter.Points()
	}
	if f.Informational() {
		return A.Points() + 1
	}
	return A.Points()
}

// maxAliases bounds the aliases of one finding. Units whose alias is dropped match no acceptance by it.
const maxAliases = 32

// Alias is another name for some of a finding's units: the one that they have without a spec, or had
// in an earlier release. An empty field is the finding's own. Acceptances made under such names
// cover the finding if together they cover all of its units.
type Alias struct {
	Part     string   `json:"part,omitempty"`
	Check    string   `json:"check,omitempty"`
	Endpoint string   `json:"endpoint,omitempty"`
	Field    string   `json:"field,omitempty"`
	Severity Severity `json:"severity,omitempty"`
	Count    int64    `json:"count"`
}

// compareAliasNames puts short paths first, so that the one name without a base path outlasts the
// many that slugs can give.
func compareAliasNames(a, b Alias) int {
	return cmp.Or(cmp.Compare(strings.Count(a.Endpoint, "/"), strings.Count(b.Endpoint, "/")), cmp.Compare(a.Endpoint, b.Endpoint), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Check, b.Check),
		cmp.Compare(a.Part, b.Part), cmp.Compare(a.Severity, b.Severity))
}

// AddAliases adds to a sorted list, and sums the counts of equal names. The order of calls does not
// show in the result.
func AddAliases(list []Alias, more ...Alias) []Alias {
	for _, alias := range more {
		at, found := slices.BinarySearchFunc(list, alias, compareAliasNames)
		switch {
		case found:
			list[at].Count = min(list[at].Count+alias.Count, maxCount)
		case at < maxAliases:
			list = slices.Insert(list[:min(len(list), maxAliases-1)], at, alias)
		}
	}
	return list
}

// as returns the finding that the alias's units would have made.
func (f *Finding) as(a Alias, family Family) Finding {
	other := Finding{
		Part: cmp.Or(a.Part, f.Part), Check: cmp.Or(a.Check, f.Check), Endpoint: cmp.Or(a.Endpoint, f.Endpoint),
		Field: cmp.Or(a.Field, f.Field), Severity: cmp.Or(a.Severity, f.Severity), Count: a.Count,
	}
	other.clean(family)
	return other
}

// cleanAliases masks and bounds aliases as Finding.clean does their finding.
func cleanAliases(aliases []Alias) (clean []Alias) {
	for _, a := range aliases {
		a.Part, a.Check, a.Endpoint, a.Field = wording.CleanName(a.Part), wording.CleanName(a.Check), wording.CleanName(a.Endpoint), wording.CleanName(a.Field)
		a.Severity, a.Count = Severity(wording.CleanName(string(a.Severity))), min(a.Count, maxCount)
		if a.Count > 0 {
			clean = AddAliases(clean, a)
		}
	}
	return clean
}

// Checks that the grader itself gives a meaning to.
const (
	// CheckTestFailed is for a failure and an error alike, so that the key survives a change from one to the other.
	CheckTestFailed       = "test_failed"
	CheckSuiteError       = "suite_error"
	CheckThresholdCrossed = "threshold_crossed"
	CheckTestsMissing     = "tests_missing"
	CheckRefusalLost      = "refusal_lost"
	CheckEndpointBroken   = "endpoint_broken"
	CheckWriteLost        = "write_lost"
	CheckSlower           = "slower"
	CheckEvicted          = "evicted"
	CheckFlaky            = "flaky"
	CheckNoRecovery       = "no_recovery"
	CheckReadinessWait    = "readiness_wait"
	CheckRestart          = "restart"
	CheckOOMKill          = "oom_kill"
	CheckCrashLoop        = "crash_loop"
	CheckNeverReady       = "never_ready"

	CheckStatusClassNotExercised = "status_class_not_exercised"
	CheckEndpointNotInProduction = "endpoint_not_in_production"
	CheckFieldAdded              = "field_added"
)

// The checks of Spec adherence. The first three are mended in the spec, the others in the code.
const (
	CheckUndocumentedEndpoint = "undocumented_endpoint"
	CheckUndocumentedStatus   = "undocumented_status"
	CheckRequestSchema        = "request_schema"
	CheckTypeMismatch         = "type_mismatch"
	CheckMissingRequiredField = "missing_required_field"
	CheckResponseSchema       = "response_schema"
)

// The checks that Security makes of traffic. Its other findings are a scanner's.
const (
	CheckAuthNotEnforced       = "auth_not_enforced"
	CheckAuthUnverified        = "auth_unverified"
	CheckSensitiveData         = "sensitive_data"
	CheckCredentialInQuery     = "credential_in_query"
	CheckCleartextCredentials  = "cleartext_credentials"
	CheckCookieFlags           = "cookie_flags"
	CheckStackTrace            = "stack_trace"
	CheckMissingSecurityHeader = "missing_security_header"
)
