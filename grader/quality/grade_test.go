package quality

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"shipgrade/grader/config"
	"shipgrade/grader/testkit"
	"shipgrade/grader/wording"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func found(n int, d Dimension, s Severity) Evidence {
	return Evidence{Issues: append([]Issue{}, slices.Repeat([]Issue{{Kind: Kind{Dimension: d, Severity: s}}}, n)...)}
}

func one(k Kind) Evidence { return Evidence{Issues: []Issue{{Kind: k}}} }

func criteria(functional, coverage, total int64) Evidence {
	return Evidence{Facts: Facts{Criteria: AllCriteria{Criteria{Passed: functional, Total: total}, Criteria{Passed: coverage, Total: total}}}}
}

func nothingBuilt() Evidence { return Evidence{Facts: Facts{FilesBuilt: new(int64(0))}} }

// graded takes the Quality section of a config, in YAML.
func graded(t *testing.T, e Evidence, section string) *Record {
	t.Helper()
	config, err := config.Parse([]byte("quality: {" + section + "}"))
	if err == nil {
		err = e.Normalize()
	}
	testkit.Must(t, err)
	return NewRecord(Header{}, &Submission{Evidence: e}, Resolve(config.Quality))
}

func TestScoresAndTheLabel(t *testing.T) {
	const noQuality = "weights: {quality: 0}"
	for name, c := range map[string]struct {
		evidence        Evidence
		section, scores string
		successful      bool
	}{
		"a clean review":                 {found(0, "", ""), "threshold: 100", "100.0: 100.0 100.0 100.0 100.0 100.0", true},
		"a critical halves and blocks":   {found(1, Quality, Critical), "", "87.0: 100.0 100.0 100.0 50.0 100.0", false},
		"four majors halve":              {found(4, Correctness, Major), "", "87.0: 50.0 100.0 100.0 100.0 100.0", true},
		"five majors miss 85":            {found(5, Correctness, Major), "", "84.0: 42.0 100.0 100.0 100.0 100.0", false},
		"twenty minors halve":            {found(20, Accessibility, Minor), "", "87.0: 100.0 100.0 100.0 100.0 50.0", true},
		"criteria multiply":              {criteria(9, 5, 10), "", "85.2: 90.0 50.0 100.0 100.0 100.0", true},
		"no criterion passes":            {criteria(0, 10, 10), "", "0.0: 0.0 100.0 100.0 100.0 100.0", false},
		"nothing built":                  {nothingBuilt(), "", "0.0: 100.0 100.0 0.0 0.0 0.0", false},
		"a weight pulls":                 {found(4, Quality, Major), "weights: {quality: 4}", "70.7: 100.0 100.0 100.0 50.0 100.0", false},
		"weight 0 leaves out a 0":        {criteria(0, 10, 10), "weights: {correctness: 0}", "100.0: 0.0 100.0 100.0 100.0 100.0", true},
		"weight 0 keeps its critical":    {found(1, Quality, Critical), noQuality, "100.0: 100.0 100.0 100.0 50.0 100.0", false},
		"a blank weight is not 0":        {found(8, Quality, Major), "weights: {quality: }", "75.7: 100.0 100.0 100.0 25.0 100.0", false},
		"a resolved issue is free":       {one(Kind{Dimension: Quality, Severity: Critical, Resolved: true}), "", "100.0: 100.0 100.0 100.0 100.0 100.0", true},
		"a cross-file break":             {one(Kind{Dimension: Integrity, Severity: Minor, CrossFile: true}), "", "87.0: 100.0 100.0 50.0 100.0 100.0", false},
		"exactly at the threshold":       {criteria(17, 17, 20), "weights: {integrity: 0, quality: 0, accessibility: 0}", "85.0: 85.0 85.0 100.0 100.0 100.0", true},
		"just under it":                  {criteria(84999, 84999, 100000), "weights: {integrity: 0, quality: 0, accessibility: 0}", "84.9: 84.9 84.9 100.0 100.0 100.0", false},
		"a finer threshold shows more":   {found(4, Quality, Major), "threshold: 87.05", "87.05: 100.0 100.0 100.0 50.0 100.0", true},
		"a finer threshold, missed":      {found(4, Quality, Major), "threshold: 87.06", "87.0: 100.0 100.0 100.0 50.0 100.0", false},
		"underflow is not nothing built": {found(30000, Quality, Major), "", "<0.1: 100.0 100.0 100.0 <0.1 100.0", false},
	} {
		card := graded(t, c.evidence, c.section)
		text := card.ScoreText() + ":"
		for i := range card.Dimensions {
			text += " " + card.Dimensions[i].ScoreText()
		}
		equal(t, name, text, c.scores)
		equal(t, name, card.Successful, c.successful)
	}
}

func TestGatesAtTheirBoundaries(t *testing.T) {
	for _, c := range []struct {
		evidence  Evidence
		dimension Dimension
		gate      string
	}{
		{criteria(95, 0, 100), Correctness, "Passing: zero criticals, AC 95/100"},
		{criteria(94, 0, 100), Correctness, "Failing: AC 94/100 (needs 95%)"},
		{found(1, Correctness, Critical), Correctness, "Failing: 1 critical"},
		{criteria(0, 90, 100), Completeness, "Passing: AC 90/100, no planned file missing"},
		{criteria(0, 89, 100), Completeness, "Failing: AC 89/100 (needs 90%)"},
		{Evidence{Facts: Facts{MissingFiles: []string{"cart.js"}}}, Completeness, "Failing: 1 planned file missing"},
		{found(9, Integrity, Major), Integrity, "Passing: built, zero criticals"},
		{nothingBuilt(), Integrity, "Failing: nothing was built"},
		{found(2, Quality, Major), Quality, "Passing: built, zero criticals, 2 majors"},
		{found(3, Quality, Major), Quality, "Failing: 3 majors (at most 2)"},
		{found(3, Accessibility, Major), Accessibility, "Passing: built, zero criticals, 3 majors"},
		{found(4, Accessibility, Major), Accessibility, "Failing: 4 majors (at most 3)"},
		{criteria(1, 1, 1), Accessibility, "Not checked: no evidence spoke to it"},
	} {
		row := graded(t, c.evidence, "").Dimensions[c.dimension.Index()]
		equal(t, "gate", row.Gate, c.gate)
		equal(t, c.gate, row.Passing, !strings.HasPrefix(c.gate, "Failing"))
	}
}

func TestTheFirstMatchingMappingApplies(t *testing.T) {
	const section = `mappings: [{tool: eslint, rule: "a11y/*-text", dimension: accessibility}, {tool: "ES*", severity: major}, {rule: "*", severity: minor}]`
	for kind, want := range map[Kind]Class{
		{Quality, Minor, false, false, false, "ESLint", "a11y/img/alt-text"}: {Accessibility, Minor},
		{Quality, Minor, false, false, false, "ESLint", "a11y/alt-texts"}:    {Quality, Major},
		{Quality, Critical, false, false, false, "other", "x"}:               {Quality, Minor},
		{Quality, Critical, false, false, false, "", ""}:                     {Quality, Critical},
		{Integrity, Minor, true, false, false, "ESLint", "a11y/alt-text"}:    {Integrity, Critical},
	} {
		equal(t, kind.Rule, graded(t, one(kind), section).Worst[0].CountsAs, want)
	}
}

func TestABadSectionIsRefusedByName(t *testing.T) {
	for section, want := range map[string]string{
		"weights: {quality: 0.3}":   "quality.weights.quality: must be in quarter steps",
		"weights: {quality: 5.25}":  "quality.weights.quality: must be at most 5",
		"weights: {quality: -0.25}": "quality.weights.quality: must be at least 0",
		"weights: {correctness: 0, completeness: 0, integrity: 0, quality: 0, accessibility: 0}": "quality.weights: at least one",
		"mappings: [{tool: a}]":                    "quality.mappings.0: must give a dimension",
		"mappings: [{severity: minor}]":            "quality.mappings.0: must name a tool",
		"mappings: [{tool: a, severity: blocker}]": "quality.mappings.0.severity: must be one of",
	} {
		if _, err := config.Parse([]byte("quality: {" + section + "}")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", section, err, want)
		}
	}
	graded(t, nothingBuilt(), "weights: {correctness: 0.25, completeness: 0, integrity: 0, quality: 0, accessibility: 5}")
}

func TestTheNextStepIsEnoughAndNoMore(t *testing.T) {
	mixed := found(7, Quality, Major)
	mixed.Issues = slices.Concat(mixed.Issues, found(2, Quality, Minor).Issues, found(1, Integrity, Critical).Issues)
	equal(t, "issues", graded(t, mixed, "").Next, "To be Successful, fix 1 critical and 3 majors in Quality.")
	equal(t, "criteria", graded(t, criteria(0, 10, 10), "").Next, "To be Successful, fix 10 failing functional criteria.")
	equal(t, "no threshold", graded(t, mixed, "threshold: 0").Next, "To be Successful, fix 1 critical.")
}

func TestTheScoreIsTheWeightedGeometricMean(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e, s := found(0, "", ""), Settings{Threshold: rapid.Float64Range(0, 100).Draw(t, "threshold"), Weights: map[Dimension]float64{}}
		product, weights := 1.0, 0.0
		for _, d := range Dimensions() {
			majors, minors := rapid.IntRange(0, 6).Draw(t, "majors"), rapid.IntRange(0, 30).Draw(t, "minors")
			e.Issues = slices.Concat(e.Issues, found(majors, d, Major).Issues, found(minors, d, Minor).Issues)
			s.Weights[d] = float64(rapid.IntRange(1, 20).Draw(t, "quarters")) / 4
			product *= math.Pow(100*math.Pow(0.5, float64(majors)/4+float64(minors)/20), s.Weights[d])
			weights += s.Weights[d]
		}
		card := Grade(&e, s)
		if want := math.Pow(product, 1/weights); math.Abs(card.Unrounded-want) > 1e-9 || card.Successful != (card.Score >= s.Threshold) {
			t.Fatalf("%+v, want a Score of %v that agrees with the label", card.Outcome, want)
		}
	})
}

func TestARecordGradesTheSameAfterATripThroughJSON(t *testing.T) {
	e := one(Kind{Dimension: Quality, Severity: Minor, Tool: "lint"})
	e.Checked, e.Criteria = []Dimension{}, criteria(2, 3, 3).Criteria
	text, _ := json.Marshal(graded(t, e, "mappings: [{tool: lint, severity: major}]"))
	var r Record
	equal(t, "error", json.Unmarshal(text, &r), nil)
	card, err := r.Regrade()
	equal(t, "error", err, nil)
	equal(t, "scorecard", card, r.Scorecard)

	r.Evidence.Issues[0].Dimension = "speed"
	_, err = r.Regrade()
	equal(t, "altered evidence is refused", err != nil, true)
	r.Evidence.Issues, r.Settings.Weights = nil, nil
	_, err = r.Regrade()
	equal(t, "altered settings are refused", err != nil, true)
}

func TestFivePointsAreAMove(t *testing.T) {
	trend := Compare(&Summary{Scores: Scores{new(90.0), new(90.0), new(90.0), nil, new(50.0)}}, &Summary{Scores: Scores{new(95.0), new(94.99), new(85.01), new(95.0), nil}})
	var got []Direction
	for _, d := range Dimensions() {
		got = append(got, trend.Of(d).Direction)
	}
	equal(t, "directions", got, []Direction{Improving, Stable, Stable, "", ""})
	equal(t, "five points down", Compare(&Summary{Scores: Scores{new(90.0)}}, &Summary{Scores: Scores{new(85.0)}}).Of(Dimensions()[0]).Direction, Regressing)
}

func TestACatastropheRanksAboveNothingBuilt(t *testing.T) {
	var board []LeaderboardRow
	for name, e := range map[string]Evidence{"a": nothingBuilt(), "b": found(9000, Quality, Critical), "c": found(8000, Quality, Critical), "d": nothingBuilt()} {
		card := graded(t, e, "")
		board = append(board, LeaderboardRow{Name: name, Average: card.Unrounded, Halvings: card.Halvings})
	}
	Rank(board)
	var got []string
	for _, s := range board {
		got = append(got, wording.Commas(int64(s.Rank))+s.Name+" "+s.AverageText())
	}
	equal(t, "ranks", got, []string{"1c <0.1", "2b <0.1", "3a 0.0", "3d 0.0"})
}
