package config

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader"
	"shipgrade/grader/wording"
)

// Change is one setting whose effect differs between two configs.
type Change struct {
	Setting string `json:"setting"`
	From    string `json:"from"`
	To      string `json:"to"`
}

func (c Change) String() string { return c.Setting + " from " + c.From + " to " + c.To }

const notSet = "not set"

// Changes lists what differs between two valid configs, with defaults filled in: writing out a
// default is no change.
func Changes(from, to *Config) (changes []Change) {
	before, after := from.described(), to.described()
	for _, s := range after {
		if old := before.value(s.name); old != s.value {
			changes = append(changes, Change{Setting: s.name, From: old, To: s.value})
		}
	}
	for _, s := range before {
		if s.value != notSet && !slices.ContainsFunc(after, func(other setting) bool { return other.name == s.name }) {
			changes = append(changes, Change{Setting: s.name, From: s.value, To: notSet})
		}
	}
	return changes
}

type setting struct{ name, value string }

type description []setting

func (d description) value(name string) string {
	for _, s := range d {
		if s.name == name {
			return s.value
		}
	}
	return notSet
}

func (d *description) add(name, value string) { *d = append(*d, setting{name, value}) }

func yesNo(on bool) string {
	if on {
		return "yes"
	}
	return "no"
}

func partList(parts []string) string {
	if len(parts) > 0 && parts[0] == "" {
		parts = append(parts[1:], "measurements without parts")
	}
	return cmp.Or(wording.List(parts), "no part")
}

func (c *Config) described() (d description) {
	s := c.Settings()
	for _, info := range grader.Families() {
		d.addFamily(&info, s.Of(info.Family))
	}
	d.add("Any failure blocks in", partList(c.Readiness.AnyFailureParts()))
	d.add("Most missing tests", wording.Number(*s.MaxMissingTestsPct)+"%")
	for _, percentile := range grader.Percentiles() {
		if goal := *s.LatencyGoal.At(percentile); goal != nil {
			d.add("Latency goal for "+percentile, wording.Number(*goal)+" ms")
		}
	}
	d.add("Trend window", wording.Plural(s.TrendWindowDays, "day"))
	d.add("Trend across builds", yesNo(s.TrendAcrossBuilds))
	d.add("Coverage window", wording.Plural(s.CoverageWindowDays, "day"))
	d.add("Longest acceptance", wording.Plural(s.Policy.MaxDays, "day"))
	d.add("Only admins accept", yesNo(s.Policy.AdminsOnly))
	d.add("Wildcard acceptances", yesNo(s.Policy.Wildcards))
	d.add("Baseline acceptances", yesNo(s.Policy.Baselines))
	rest := *c
	rest.Readiness, rest.Replay.Chaos = Readiness{}, nil
	for i := range c.Replay.Chaos {
		d.add("Chaos rule "+strconv.Itoa(i+1), c.Replay.Chaos[i].String())
	}
	d.addKeys(&rest)
	return d
}

func (d *description) addFamily(info *grader.FamilyInfo, s grader.FamilySettings) {
	d.add(info.Name+" role", string(s.Role))
	d.add(info.Name+" floor", string(s.Floor))
	d.add(info.Name+" weight", wording.Number(s.Weight))
	d.add(info.Name+" required", yesNo(s.Required))
	for n := 0; n < len(s.Rungs) && !info.FixedScale(); n++ {
		d.add(info.Name+" rung "+string(grader.Letters()[n]), wording.Number(s.Rungs[n])+"%")
	}
}

// addKeys describes every other section by its keys, so that no new setting can go unlisted.
func (d *description) addKeys(c *Config) {
	text, _ := json.Marshal(c, json.Deterministic(true)) // a valid config always marshals
	dec := jsontext.NewDecoder(bytes.NewReader(text))
	for {
		kind, length := dec.StackIndex(dec.StackDepth())
		if next := dec.PeekKind(); next == '{' || next == '}' || kind != '{' || length%2 == 0 {
			if _, err := dec.ReadToken(); err != nil {
				return
			}
			continue
		}
		value, err := dec.ReadValue()
		if err != nil {
			return
		}
		shown := string(value)
		if plain, err := strconv.Unquote(shown); err == nil {
			shown = plain
		}
		d.add(strings.Join(slices.Collect(dec.StackPointer().Tokens()), "."), shown)
	}
}
