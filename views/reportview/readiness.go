package reportview

import (
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/views/ui"
)

// folds reports whether a family takes no room of its own: nothing feeds it, and nothing did.
func (v *Readiness) folds(row *grader.FamilyGrade) bool {
	return v.Report.Readiness.Unmeasured(row) && !slices.Contains(v.MeasuredBefore, row.Family)
}

// families returns the ledger's rows, from blocking through advisory to Off, and those that fold.
func (v *Readiness) families() (listed, folded []*grader.FamilyGrade) {
	rows := v.Report.Readiness.Families
	for i := range rows {
		if v.folds(&rows[i]) {
			folded = append(folded, &rows[i])
		} else {
			listed = append(listed, &rows[i])
		}
	}
	roles := grader.Roles()
	slices.SortStableFunc(listed, func(a, b *grader.FamilyGrade) int {
		return slices.Index(roles[:], a.Role) - slices.Index(roles[:], b.Role)
	})
	return listed, folded
}

// caveats are those under the verdict. That a folded family could not block matters only if
// nothing else did, and its reason stands in the fold.
func (v *Readiness) caveats() (list []grader.Caveat) {
	card := &v.Report.Readiness
	for _, c := range card.Warnings() {
		if row := card.Row(c.Family); c.Kind == grader.CaveatNotChecked && v.folds(row) {
			if card.Verdict == grader.NotReady {
				continue
			}
			c.Text = strings.TrimSuffix(c.Text, " "+row.Measured)
		}
		list = append(list, c)
	}
	return list
}

// uncited returns a family's further findings for a file, which has no page to lead to. Its
// measurements do not say which are accepted, so it returns them only if none is.
func (v *Readiness) uncited(family grader.Family, shown []grader.MarkedFinding, more int64) (rest []grader.MarkedFinding) {
	if v.Report.Measurements == nil || v.Report.Readiness.Row(family).Accepted > 0 {
		return nil
	}
	findings := slices.DeleteFunc(slices.Clone(v.Report.Measurements.Findings(family)), func(f grader.Finding) bool {
		return f.Informational() || slices.ContainsFunc(shown, func(m grader.MarkedFinding) bool { return m.Finding.Key == f.Key })
	})
	for _, f := range ui.FirstRows(findings[:min(int64(len(findings)), more)]) {
		rest = append(rest, grader.MarkedFinding{Finding: f})
	}
	return rest
}

func (v *Readiness) toleratingFamilies() []grader.Family {
	return slices.DeleteFunc(v.Report.Readiness.Tolerating(), func(f grader.Family) bool { return len(v.Failures[f]) == 0 })
}

func familyList(rows []*grader.FamilyGrade) string {
	families := make([]grader.Family, len(rows))
	for i, row := range rows {
		families[i] = row.Family
	}
	return grader.FamilyList(families)
}
