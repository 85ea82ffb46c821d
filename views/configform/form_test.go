package configform_test

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/views/configform"
)

// Whatever is typed into two fields, each problem has a field to stand beside, the config that was
// being edited is untouched, and a draft that is taken survives being stored and shown again.
func FuzzTheEditorsForm(f *testing.F) {
	const document = "readiness: {families: {regression: {floor: A, boundaries: {a: 99.9}}}, latency_goal_ms: {p99: 400}}\nquality: {threshold: 70}"
	const threshold = "quality.threshold"
	names := slices.Sorted(maps.Keys(configform.Values(config.Config{})))
	for i := range names {
		f.Add(uint8(i), []string{"98,5", "true", "off", "-1", "", "1,500", "D"}[i%7], uint8(i+1), "7")
	}
	f.Add(uint8(slices.Index(names, threshold)), "", uint8(slices.Index(names, threshold)), "")
	f.Fuzz(func(t *testing.T, first uint8, firstText string, second uint8, secondText string) {
		base, err := config.Parse([]byte(document))
		if err != nil {
			t.Fatal(err)
		}
		before, typed := configform.Values(base), configform.Values(base)
		typed.Set(names[int(first)%len(names)], firstText)
		typed.Set(names[int(second)%len(names)], secondText)
		draft, err := configform.Read(base, typed)
		if diff := cmp.Diff(before, configform.Values(base)); diff != "" {
			t.Fatalf("reading the form changed its base:\n%s", diff)
		}
		if err != nil {
			problems, _ := errors.AsType[fields.Errors](err)
			if len(problems) == 0 || slices.ContainsFunc(problems, func(p fields.Error) bool { return !typed.Has(p.Field) }) {
				t.Fatalf("no field to stand beside: %v", err)
			}
			return
		}
		text, err := fields.EncodeYAML(draft)
		stored, parseErr := config.Parse([]byte(text))
		again, readErr := configform.Read(base, configform.Values(stored))
		if changes := config.Changes(&draft, &again); len(changes) > 0 || errors.Join(err, parseErr, readErr) != nil {
			t.Fatalf("%s\ncame back with %v: %v", text, changes, errors.Join(err, parseErr, readErr))
		}
		if typed.Get(threshold) == before.Get(threshold) && !cmp.Equal(again.Quality.Threshold, new(70.0)) {
			t.Fatalf("%s\nlost the threshold, which was not touched", text)
		}
	})
}
