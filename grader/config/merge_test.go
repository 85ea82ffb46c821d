package config_test

import (
	"testing"

	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/grader/testkit"
)

func TestAMergeKeepsBothEdits(t *testing.T) {
	parse := func(text string) config.Config {
		c, err := config.Parse([]byte(text))
		testkit.Must(t, err)
		return c
	}
	for name, c := range map[string]struct{ base, mine, theirs, want string }{
		"values":   {"quality: {threshold: 70}", "quality: {threshold: 75}", "replay: {seed: 3}", "quality: {threshold: 75}\nreplay: {seed: 3}"},
		"removals": {"replay: {seed: 3}\nquality: {threshold: 70}", "replay: {seed: 3}", "quality: {threshold: 70}", "{}"},
		"a family": {"{}", "readiness: {families: {regression: {floor: A}}}", "readiness: {families: {regression: {weight: 2}}}", "readiness: {families: {regression: {floor: A, weight: 2}}}"},
		"lists": {
			"collection: {ignored_paths: [$.a, $.b]}", "collection: {ignored_paths: [$.b, $.mine]}", "collection: {ignored_paths: [$.a, $.b, $.theirs]}",
			"collection: {ignored_paths: [$.b, $.mine, $.theirs]}",
		},
		"maps":    {"{}", "collection: {dependencies: {a.test: a}}", "collection: {dependencies: {b.test: b}}", "collection: {dependencies: {a.test: a, b.test: b}}"},
		"rules":   {"{}", "replay: {chaos: [{fault: reset}]}", "replay: {chaos: [{fault: status}]}", "replay: {chaos: [{fault: status}, {fault: reset}]}"},
		"parts":   {"{}", "readiness: {any_failure_blocks: []}", "readiness: {any_failure_blocks: [load, tests]}", "readiness: {any_failure_blocks: [load]}"},
		"no part": {"readiness: {any_failure_blocks: [load, tests]}", "{}", "readiness: {any_failure_blocks: [load]}", "readiness: {any_failure_blocks: []}"},
	} {
		merged, err := config.Merge(parse(c.base), parse(c.mine), parse(c.theirs))
		testkit.Must(t, err)
		got, _ := fields.EncodeYAML(merged)
		want, _ := fields.EncodeYAML(parse(c.want))
		testkit.Same(t, name, got, want)
	}
}
