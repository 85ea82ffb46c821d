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
