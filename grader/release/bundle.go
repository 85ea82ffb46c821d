package release

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/report"
)

// BundleFormat is the version of a bundle's layout.
const BundleFormat = 1

// Bundle is a release decision with everything that it was made from.
type Bundle struct {
	Format int `json:"release_bundle"`
	// WrittenBy is the version of Shipgrade that made it.
	WrittenBy string    `json:"written_by"`
	CreatedAt time.Time `json:"created_at"`
	// Checksum covers every other value. It is no signature: anyone can work it out.
	Checksum string   `json:"sha256"`
	Decision Decision `json:"decision"`
	Build
}

// Report is a readiness report. In a bundle it has its measurements and, if graded, its Basis.
type Report struct {
	report.Report
	Basis *Basis `json:"basis,omitzero"`
}

// Basis is what a report's grade took besides its measurements.
type Basis struct {
	Rules int `json:"rules_version"`
	// GradedAt is when the report got its verdict.
	GradedAt time.Time       `json:"graded_at"`
	Settings grader.Settings `json:"settings"`
	History  grader.History  `json:"history"`
	// Acceptances are those that covered a finding, oldest first.
	Acceptances []grader.Acceptance `json:"acceptances"`
}

// NewBundle decides a build and packs it.
func NewBundle(b Build, writtenBy string, now time.Time) *Bundle {
	bundle := &Bundle{Format: BundleFormat, WrittenBy: writtenBy, CreatedAt: now, Decision: b.Decide(), Build: b}
	bundle.seal()
	return bundle
}

// Readable says why this version cannot grade the bundle again, or returns nil.
func (b *Bundle) Readable() error {
	if b.Format != BundleFormat {
		return fmt.Errorf("release_bundle: must be %d, as in a file that gate --bundle wrote", BundleFormat)
	}
	for i := range b.Readiness {
		if basis := b.Readiness[i].Basis; basis != nil && (basis.Rules < 1 || basis.Rules > grader.RulesVersion) {
			return fmt.Errorf("readiness.%d.basis.rules_version: it was graded under rules %d, and this version of Shipgrade has rules 1 to %d", i, basis.Rules, grader.RulesVersion)
		}
	}
	return nil
}

// regrade goes the way the report did: a first grade under the acceptances then in effect, which
// gives the verdict, then one more for each acceptance made from it. A frozen verdict is so
// worked out again, not taken on trust.
func (r *Report) regrade() (grader.Scorecard, error) {
	if r.Basis == nil || r.Measurements == nil {
		if r.Readiness.Verdict.Graded() || r.Readiness.HasLetters() {
			return grader.Scorecard{}, errors.New("it has a verdict, but not the measurements and the basis of one")
		}
		return r.Readiness, nil
	}
	if err := errors.Join(config.CheckSettings(&r.Basis.Settings, r.Basis.Rules), r.Measurements.Normalize()); err != nil {
		return grader.Scorecard{}, err
	}
	later := func(a grader.Acceptance) bool { return a.ReportID == r.ID }
	build := r.BuildName()
	if r.Basis.Rules < 2 { // a commit named no build
		build = r.Build
	}
	first := grader.InEffect(slices.DeleteFunc(slices.Clone(r.Basis.Acceptances), later), build, r.Basis.GradedAt)
	a, err := grader.Assess(grader.Input{Rules: r.Basis.Rules, Report: r.Ref(), Settings: r.Basis.Settings, History: r.Basis.History}, r.Measurements, first)
	for _, acceptance := range r.Basis.Acceptances {
		if err == nil && later(acceptance) {
			a, err = a.Regrade(r.Measurements, acceptance)
		}
	}
	if err != nil {
		return grader.Scorecard{}, err
	}
	return a.Card, nil
}
