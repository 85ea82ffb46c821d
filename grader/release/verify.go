package release

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader"
)

// Difference is one value that a bundle states and that grading it again does not give.
type Difference struct {
	Path   string `json:"path"`
	Stated string `json:"stated"`
	Graded string `json:"graded_again"`
}

const absent = "nothing"

// Verify grades every result of a Readable bundle again, and decides the build from those grades.
// It shows that the bundle agrees with itself, not who wrote it. Sentences are compared only if
// the version that wrote them is the one running, since another may word the same grade otherwise.
// A report that was graded under earlier rules has the words of an earlier version, whichever bundled it.
func (b *Bundle) Verify(running string) []Difference {
	older := func(r Report) bool { return r.Basis != nil && r.Basis.Rules < grader.RulesVersion }
	v := verifier{wording: running == b.WrittenBy && !slices.ContainsFunc(b.Readiness, older), build: &b.Build}
	again := b.Build
	again.Readiness, again.Quality, again.Rollout = slices.Clone(b.Readiness), slices.Clone(b.Quality), slices.Clone(b.Rollout)
	for i := range again.Readiness {
		r := &again.Readiness[i]
		regraded(&v, place(Readiness, i), &r.Labels, ".readiness", &r.Readiness, r.regrade)
	}
	for i := range again.Quality {
		r := &again.Quality[i]
		regraded(&v, place(Quality, i), &r.Labels, "", &r.Scorecard, r.Regrade)
	}
	for i := range again.Rollout {
		r := &again.Rollout[i]
		regraded(&v, place(Rollout, i), &r.Labels, ".scorecard", &r.Scorecard, r.Regrade)
	}
	compare(&v, "decision", b.Decision, again.Decide())
	return v.differences
}

func place(s Scorecard, i int) string { return string(s) + "." + strconv.Itoa(i) }

type verifier struct {
	wording     bool
	build       *Build
	differences []Difference
}

// regraded compares a result's scorecard with a fresh one, which then takes its place.
func regraded[Card any](v *verifier, path string, labels *grader.Labels, key string, card *Card, regrade func() (Card, error)) {
	if labels.Service != v.build.Service || labels.BuildName() != v.build.Build {
		v.differences = append(v.differences, Difference{path, "a result of " + labels.Service + " " + labels.Build, "not one of this build"})
	}
	fresh, err := regrade()
	if err != nil {
		v.differences = append(v.differences, Difference{path, "a grade", "none: " + err.Error()})
		return
	}
	compare(v, path+key, *card, fresh)
	*card = fresh
}

func compare[T any](v *verifier, path string, stated, graded T) {
	was, errWas := leaves(stated)
	is, errIs := leaves(graded)
	if err := errors.Join(errWas, errIs); err != nil {
		v.differences = append(v.differences, Difference{path, "a grade", "none: " + err.Error()})
		return
	}
	keys := slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is)))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		sentences := strings.Contains(was[key], " ") || strings.Contains(is[key], " ")
		if was[key] != is[key] && (v.wording || !sentences) && !sameNumber(was[key], is[key]) {
			v.differences = append(v.differences, Difference{path + key, cmp.Or(was[key], absent), cmp.Or(is[key], absent)})
		}
	}
}

// sameNumber allows for the last digit of a logarithm, which differs between processors.
func sameNumber(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && max(x-y, y-x) <= 1e-13*max(x, -x)
}

// leaves returns every number, string and boolean of a value by its dotted path.
func leaves[T any](value T) (map[string]string, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	found, dec := map[string]string{}, jsontext.NewDecoder(bytes.NewReader(text))
	for {
		within, length := dec.StackIndex(dec.StackDepth())
		token, err := dec.ReadToken()
		if errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return nil, err
		}
		isName := within == '{' && length%2 == 0
		if !isName && !strings.ContainsRune("{}[]n", rune(token.Kind())) {
			found[strings.ReplaceAll(string(dec.StackPointer()), "/", ".")] = token.String()
		}
	}
}
