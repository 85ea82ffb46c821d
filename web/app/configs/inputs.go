package configs

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/web/app/reports"
)

// inputKey names the input of a report's latest grade, or of a report that has none.
func inputKey(r *db.Report) string { return cmp.Or(r.GradeID, r.ID) }

// storedReports are the reports of a preview, with their inputs by inputKey.
type storedReports struct {
	list     []db.Report
	inputs   map[string]*grader.Input
	ungraded []ungraded
}

// ungraded is a report that earned no letters, whose input still lacks its tallies.
type ungraded struct {
	id           string
	input        *grader.Input
	measurements *grader.Measurements
	inEffect     []grader.Acceptance
}

// tallied completes the inputs. It needs no transaction.
func (wf *Workflows) tallied(s *storedReports) map[string]*grader.Input {
	for _, r := range s.ungraded {
		r.input.Tally(r.measurements, r.inEffect)
		s.inputs[r.id].Tallies = r.input.Tallies // skipWithdrawn may have made a copy
		wf.inputs.Add(r.id, r.input)
	}
	return s.inputs
}

// loadReports loads the reports' inputs, then those of their previous reports. None names a withdrawn report.
func (wf *Workflows) loadReports(ctx context.Context, tx *db.Tx, list []db.Report) (*storedReports, error) {
	inputs, kept := make(map[string]*grader.Input, len(list)), make(map[string]bool, len(list))
	stored := &storedReports{list: list, inputs: inputs}
	var ids []string
	for i := range list {
		r := &list[i]
		kept[r.ID] = true
		if r.GradeID != "" {
			ids = append(ids, r.GradeID)
		} else if err := wf.loadUngraded(ctx, tx, r, stored); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(wf.loadInputs(ctx, tx, ids, inputs), skipWithdrawn(ctx, tx, inputs, kept)); err != nil {
		return nil, err
	}
	ids = ids[:0]
	for _, in := range inputs {
		if previous := in.History.Previous; previous != nil && inputs[previous.GradeID] == nil {
			ids = append(ids, previous.GradeID)
		}
	}
	return stored, cmp.Or(wf.loadInputs(ctx, tx, ids, inputs), skipWithdrawn(ctx, tx, inputs, kept))
}

// skipWithdrawn replaces each input that was compared with a report which is withdrawn now.
// Kept holds the ids of reports that are known not to be, and gains more.
func skipWithdrawn(ctx context.Context, tx *db.Tx, inputs map[string]*grader.Input, kept map[string]bool) error {
	unchecked := func(h *grader.History) (ids []string) {
		if h.Previous != nil && !kept[h.Previous.ID] {
			ids = append(ids, h.Previous.ID)
		}
		if h.Base != nil && !kept[h.Base.ID] {
			ids = append(ids, h.Base.ID)
		}
		return ids
	}
	var ids []string
	for _, in := range inputs {
		ids = append(ids, unchecked(&in.History)...)
	}
	rows, err := tx.ReportsByID(ctx, ids)
	for _, id := range ids {
		kept[id] = rows[id] == nil || !rows[id].IsWithdrawn()
	}
	for _, key := range slices.Collect(maps.Keys(inputs)) {
		if err == nil && len(unchecked(&inputs[key].History)) > 0 {
			in := *inputs[key] // the cached one is shared
			in.History, err = reports.WithoutWithdrawn(ctx, tx, in.History)
			inputs[key] = &in
		}
	}
	return err
}

// loadUngraded makes the input that a report which earned no letters would have had.
func (wf *Workflows) loadUngraded(ctx context.Context, tx *db.Tx, r *db.Report, into *storedReports) error {
	if in, ok := wf.inputs.Get(r.ID); ok {
		into.inputs[r.ID] = in
		return nil
	}
	service, errService := tx.Service(ctx, r.Service)
	config, errConfig := tx.ConfigVersion(ctx, r.Config)
	m, errMeasurements := tx.Measurements(ctx, r.ID)
	open, errOpen := tx.OpenAcceptances(ctx, r.ServiceID, r.CreatedAt)
	err := cmp.Or(errService, errConfig, errMeasurements, errOpen)
	if err != nil {
		return err
	}
	in := &grader.Input{Report: r.Ref(), Settings: config.Settings()}
	if in.History, err = reports.History(ctx, tx, service, r, m, &in.Settings); err != nil {
		return err
	}
	into.inputs[r.ID] = in
	into.ungraded = append(into.ungraded, ungraded{r.ID, in, m, grader.InEffect(open, r.BuildName(), r.CreatedAt)})
	return nil
}

// loadInputs caches what it decodes. A grade never changes, the editor previews the same ones at each
// edit, and a preview of 200 reports takes 16 ms without the cache and 8 ms with it.
func (wf *Workflows) loadInputs(ctx context.Context, tx *db.Tx, gradeIDs []string, into map[string]*grader.Input) error {
	var missing []string
	for _, id := range gradeIDs {
		if in, ok := wf.inputs.Get(id); ok {
			into[id] = in
		} else {
			missing = append(missing, id)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	loaded, err := tx.Inputs(ctx, missing)
	if err != nil {
		return err
	}
	for id, in := range loaded {
		wf.inputs.Add(id, in)
	}
	maps.Copy(into, loaded)
	return nil
}
