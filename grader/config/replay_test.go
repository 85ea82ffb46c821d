package config_test

import (
	"strings"
	"testing"

	"shipgrade/grader/config"
)

func TestABadReplaySettingIsNamed(t *testing.T) {
	for section, field := range map[string]string{
		"chaos: [{dependency: a}]":                        "replay.chaos.0.fault",
		"chaos: [{fault: reset}, {fault: delay}]":         "replay.chaos.1.delay_ms",
		"chaos: [{fault: reset, status: 503}]":            "replay.chaos.0.status",
		"chaos: [{fault: status, status: 200}]":           "replay.chaos.0.status",
		"chaos: [{fault: reset, percent: 0}]":             "replay.chaos.0.percent",
		"chaos: [{fault: reset, endpoint: charges}]":      "replay.chaos.0.endpoint",
		"chaos: [{fault: reset, endpoint: '/**/a'}]":      "replay.chaos.0.endpoint",
		"chaos: [{fault: reset, sqlstate: 40001}]":        "replay.chaos.0.sqlstate",
		"chaos: [{fault: sqlstate, sqlstate: 57p01}]":     "replay.chaos.0.sqlstate",
		"chaos: [{fault: sqlstate, sqlstate: '00000'}]":   "replay.chaos.0.sqlstate",
		"chaos: [{fault: sqlstate, sqlstate: 03000}]":     "replay.chaos.0.sqlstate",
		"chaos: [{fault: sqlstate, sqlstate: [40001]}]":   "replay.chaos.0.sqlstate",
		"chaos: [{fault: sqlstate, endpoint: /a}]":        "replay.chaos.0.endpoint",
		"chaos: [{fault: status, statement: COMMIT}]":     "replay.chaos.0.fault",
		"chaos: [{fault: reset, statement: '-- note'}]":   "replay.chaos.0.statement",
		"passthrough: ['*']":                              "replay.passthrough.0",
		"auth_probe: {header: 'Authorization: Bearer x'}": "replay.auth_probe.header",
		"auth_probe: {allow_unsafe: true}":                "replay.auth_probe.header",
	} {
		if _, err := config.Parse([]byte("replay: {" + section + "}")); err == nil || !strings.HasPrefix(err.Error(), field+": ") {
			t.Errorf("%s: got %v, want a problem with %s", section, err, field)
		}
	}
}

func TestARuleMatchesItsDependencyAndEndpoint(t *testing.T) {
	for rule, want := range map[[2]string]bool{
		{"", ""}: true, {"Stock", ""}: true, {"stock.test", "/items/{id}"}: true, {"", "GET /items/*"}: true, {"", "/**"}: true,
		{"payments", ""}: false, {"", "POST /items/{id}"}: false, {"", "/items"}: false,
	} {
		matches := (&config.ChaosRule{Dependency: rule[0], Endpoint: rule[1]}).Matcher()
		if got := matches("stock", "stock.test", "GET", "/items/7"); got != want {
			t.Errorf("%q matches: %v, want %v", rule, got, want)
		}
	}
}

func TestAnSQLStateNeedsNoQuotes(t *testing.T) {
	for _, code := range []string{"40001", "08006", "57P01", "40P01"} {
		c, err := config.Parse([]byte("replay: {chaos: [{fault: sqlstate, sqlstate: " + code + "}]}"))
		if err != nil || string(c.Replay.Chaos[0].SQLState) != code {
			t.Errorf("%s: got %v, %v", code, c, err)
		}
	}
}

func TestARuleIsForCallsForStatementsOrForBoth(t *testing.T) {
	for rule, want := range map[config.ChaosRule][2]bool{
		{Fault: config.FaultReset}:                                      {true, true},
		{Fault: config.FaultReset, Dependency: "other"}:                 {false, false},
		{Fault: config.FaultStatus}:                                     {true, false},
		{Fault: config.FaultSQLState}:                                   {false, true},
		{Fault: config.FaultStall, Endpoint: "/**"}:                     {true, false},
		{Fault: config.FaultStall, Statement: "from orders where id=7"}: {false, true},
		{Fault: config.FaultStall, Statement: "INSERT"}:                 {false, false},
	} {
		got := [2]bool{rule.Matcher()("x", "x.test", "GET", "/a"), rule.StatementMatcher()("x", "SELECT 'insert'\n  FROM orders WHERE id = $1")}
		if got != want {
			t.Errorf("%s matches a call and a statement: %v, want %v", &rule, got, want)
		}
	}
}

func TestAHostIsNamedWholeWithOrWithoutItsPort(t *testing.T) {
	hosts := config.Hosts{"a.test", "B.test:443", "[::1]"}
	for address, want := range map[[2]string]bool{
		{"a.test", "80"}: true, {"b.test", "443"}: true, {"::1", "80"}: true, {"b.test", "80"}: false, {"x.a.test", "80"}: false,
	} {
		if got := hosts.Has(address[0], address[1]); got != want {
			t.Errorf("%q is named: %v, want %v", address, got, want)
		}
	}
}
