package collect

import (
	"context"
	"errors"
	"slices"

	"shipgrade/grader/change"
	"shipgrade/grader/formats"
)

// A ChangeLoader gives the change that is under test, or nil if there is none. It is called only for
// evidence that needs one, so that no other run fails for want of git history.
type ChangeLoader func() (*change.Change, error)

// ReadDiff reads a file of a unified diff. It refuses an empty one, which a git command that failed leaves too.
func ReadDiff(ctx context.Context, in Input) (ChangeLoader, error) {
	text, err := formats.ReadWhole(in.opener(ctx), change.MaxDiffBytes)
	if err == nil && len(text) == 0 {
		err = errors.New("the diff is empty, so whatever should have written it may have failed; where nothing changed, give no diff")
	}
	if err != nil {
		return nil, InFile(in.Name, err)
	}
	parsed, err := change.Parse(text)
	return func() (*change.Change, error) { return parsed, nil }, InFile(in.Name, err)
}

// LoadChange returns the request's change, or nil. It drops a Checkout that has none of the changed
// files, since that is of other code.
func (r *Request) LoadChange() (*change.Change, error) {
	if r.Change == nil {
		return nil, nil
	}
	c, err := r.Change()
	if err != nil || c == nil || r.Checkout == nil || len(c.Files) == 0 {
		return c, err
	}
	for _, placed := range []*change.Change{c, c.Under(r.Checkout.WorkDir)} {
		if found := slices.DeleteFunc(placed.Paths(), func(name string) bool { return !r.Checkout.Has(name) }); len(found) > 0 {
			r.Checkout.hasChange = len(found) == len(c.Files)
			return placed, nil
		}
	}
	r.Checkout = nil
	return c, nil
}
