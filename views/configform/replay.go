package configform

import (
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/views/configview"
	"shipgrade/views/ui"
)

const (
	chaosPath = "replay.chaos."
	// ruleCountField holds how many rows of chaos rules a form has, blank ones included.
	ruleCountField = chaosPath + "rows"
	maxRuleRows    = 200
)

// PreviewReplay makes the preview say that there is none.
func (e *Editor) PreviewReplay() {
	e.Preview = Preview{Headline: "These settings change what a replay does, so they cannot be previewed. They apply from the next replay."}
}

func (e *editable) replayGroups() []settingGroup {
	r := &e.Replay
	const probe = "replay.auth_probe."
	return []settingGroup{
		{title: "Mocks", note: "A call that no recorded one matches is a miss, and goes nowhere unless its host is named here.", section: configview.ReplaySection, settings: []setting{
			linesSetting(ui.Control{
				Name: "replay.passthrough", Label: "Pass-through hosts", Placeholder: "metrics.example.com:443",
				Hint: "One a line, with or without a port. Such calls still count against Mock fidelity.",
			}, (*[]string)(&r.Passthrough)),
			intSetting(ui.Control{Name: "replay.seed", Label: "Chaos seed", Hint: "It picks which calls a share hits."}, "", 0, &r.Seed),
		}},
		{title: "Auth probe", note: "It sends one recorded request for each endpoint again, without its credential. It is off while both names are empty.", section: configview.ReplaySection, settings: []setting{
			textSetting(ui.Control{Name: probe + "header", Label: "Header to leave out", Hint: "Its name, such as Authorization."}, &r.AuthProbe.Header),
			textSetting(ui.Control{Name: probe + "cookie", Label: "Cookie to leave out", Hint: "Its name, such as session."}, &r.AuthProbe.Cookie),
			switchSetting(ui.Control{Name: probe + "allow_unsafe", Label: "Unsafe methods too", Hint: "POST, PUT, PATCH and DELETE may change data."}, &r.AuthProbe.AllowUnsafe),
		}},
	}
}

// editableRule is a row of the form. One that is blank or removed is no rule.
type editableRule struct {
	config.ChaosRule
	remove bool
}

func (r *editableRule) kept() bool { return !r.remove && r.ChaosRule != config.ChaosRule{} }

// editableRules returns the rules and then blank rows, count in all.
func editableRules(rules []config.ChaosRule, count int) []editableRule {
	rows := make([]editableRule, count)
	for i := range min(count, len(rules)) {
		rows[i].ChaosRule = rules[i]
	}
	return rows
}

// ruleCount returns how many rows a form says that it has, or fallback.
func ruleCount(values url.Values, fallback int) int {
	if count, err := strconv.Atoi(values.Get(ruleCountField)); err == nil && count > 0 && count <= maxRuleRows {
		return count
	}
	return fallback
}

func keptRules(rows []editableRule) (rules []config.ChaosRule) {
	for i := range rows {
		if rows[i].kept() {
			rules = append(rules, rows[i].ChaosRule)
		}
	}
	return rules
}

// ruleRow is the fields of one chaos rule.
type ruleRow struct {
	id                           string
	dependency, endpoint, fault  setting
	statement, state             setting
	status, delay, share, remove setting
	window                       []setting
}

func (r ruleRow) all() []setting {
	return append([]setting{r.dependency, r.endpoint, r.statement, r.fault, r.status, r.state, r.delay, r.share, r.remove}, r.window...)
}

func (r *editableRule) row(n int) ruleRow {
	path := chaosPath + strconv.Itoa(n) + "."
	whole := func(key, label, unit, placeholder string, place **int) setting {
		s := intSetting(ui.Control{Name: path + key, Label: label}, unit, 0, place)
		s.Placeholder = placeholder
		return s
	}
	decimal := func(key, label, unit, placeholder string, place **float64) setting {
		return numberSetting(ui.Control{Name: path + key, Label: label, Placeholder: placeholder}, unit, math.MaxFloat64, place)
	}
	return ruleRow{
		id:         "rule-" + strconv.Itoa(n),
		dependency: textSetting(ui.Control{Name: path + "dependency", Label: "Dependency", Placeholder: "any"}, &r.Dependency),
		endpoint:   textSetting(ui.Control{Name: path + "endpoint", Label: "Endpoint", Placeholder: "any"}, &r.Endpoint),
		statement:  textSetting(ui.Control{Name: path + "statement", Label: "Or SQL statement", Placeholder: "any"}, &r.Statement),
		state:      textSetting(ui.Control{Name: path + "sqlstate", Label: "SQLSTATE", Placeholder: "40001"}, (*string)(&r.SQLState)),
		fault:      choiceSetting(ui.Control{Name: path + "fault", Label: "Fault"}, &r.Fault, ""),
		status:     whole("status", "Status", "", "503", &r.Status),
		delay:      whole("delay_ms", "Delay", "ms", "", &r.DelayMillis),
		share:      decimal("percent", "Share", "%", "100", &r.Percent),
		remove:     switchSetting(ui.Control{Name: path + "remove", Label: "Remove"}, &r.remove),
		window: []setting{
			whole("after_calls", "After", "calls", "0", &r.AfterCalls), whole("for_calls", "For", "calls", "all", &r.ForCalls),
			decimal("after_seconds", "After", "s", "0", &r.AfterSeconds), decimal("for_seconds", "For", "s", "ever", &r.ForSeconds),
		},
	}
}

func (e *editable) ruleSettings() []setting {
	all := []setting{{Control: ui.Control{Name: ruleCountField}, value: strconv.Itoa(len(e.rules)), set: func(string) error { return nil }}}
	for n := range e.rules {
		all = append(all, e.rules[n].row(n).all()...)
	}
	return all
}

// problemsAtRuleRows moves a problem with a config's rule to the row that the rule was typed in.
func (e *editable) problemsAtRuleRows(problems fields.Errors) fields.Errors {
	var rows []int
	for n := range e.rules {
		if e.rules[n].kept() {
			rows = append(rows, n)
		}
	}
	for i, p := range problems {
		place, key, _ := strings.Cut(strings.TrimPrefix(p.Field, chaosPath), ".")
		if n, err := strconv.Atoi(place); err == nil && n < len(rows) {
			problems[i].Field = chaosPath + strconv.Itoa(rows[n]) + "." + key
		}
	}
	return problems
}

// shownRule is a row with what was typed into it.
type shownRule struct {
	ruleRow
	form  ui.Form
	blank bool
}

// shownRules returns the form's rows, of which the last is blank.
func (e *Editor) shownRules() (rows []shownRule) {
	for n := range ruleCount(e.Form.Values, 1) {
		row := new(editableRule).row(n)
		filled := slices.ContainsFunc(row.all(), func(s setting) bool { return s.Type != "checkbox" && e.Form.Get(s.Name) != "" })
		rows = append(rows, shownRule{row, e.Form, !filled})
	}
	if !rows[len(rows)-1].blank && len(rows) < maxRuleRows {
		rows = append(rows, shownRule{ruleRow: new(editableRule).row(len(rows)), blank: true})
	}
	return rows
}

func faultOptions() []ui.Option {
	return []ui.Option{
		{Label: "None"}, {Value: string(config.FaultStatus), Label: "Status"}, {Value: string(config.FaultDelay), Label: "Delay"},
		{Value: string(config.FaultStall), Label: "Stall"}, {Value: string(config.FaultReset), Label: "Reset"},
		{Value: string(config.FaultSQLState), Label: "SQL error"},
	}
}
