package grader

import "cmp"

// RulesVersion is stored with every grade. It goes up when the same Input would grade differently.
// A grade is always made again under the version that it was first made under.
//
// Version 2 caps Regression for a crossed threshold, gives no verdict unless a blocking family has a
// letter, holds an acceptance of scanner results to its count, and names what a rate left out.
const RulesVersion = 2

// RulesVersion returns the version of the rules that the input is graded under.
func (in *Input) RulesVersion() int { return cmp.Or(in.Rules, RulesVersion) }

// knowsCheck reports whether a version of the rules gives a check its special meaning. Under
// earlier ones it is a name like any other that a team's own measurements may use.
func knowsCheck(rules int, check string) bool { return check != CheckThresholdCrossed || rules >= 2 }

// inRate reports whether the finding's count is among its rate's failed units.
func (f *Finding) inRate(rules int) bool { return !f.Informational() || !knowsCheck(rules, f.Check) }
