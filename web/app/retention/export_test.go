package retention

import (
	"context"
)

// PlanThenDrop plans a pass over one service, and carries the plan out after calling meanwhile.
func (wf *Workflows) PlanThenDrop(ctx context.Context, service string, meanwhile func()) error {
	r := &pass{env: wf.Env, days: MinKeepDays, now: wf.Now()}
	s, err := r.plan(ctx, service)
	if err != nil {
		return err
	}
	meanwhile()
	return r.carryOut(ctx, s)
}
