package collect

import (
	"context"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
)

// Listener is called before a file is read, to ask its sink for the facts that it wants.
type Listener func(file grader.Source, sink *evidence.Sink)

// Facts reads files and folders as Run does, but for a listener in place of the readiness
// collectors. It returns the files that were read and the notices about them, neither yet masked.
func Facts(ctx context.Context, inputs []Input, listen Listener) (sources []grader.Source, notices []string, err error) {
	r := newReading(&Request{Evidence: inputs})
	r.collectors = []collector{listen}
	if err := r.inputs(ctx); err != nil {
		return nil, nil, err
	}
	return r.sourceList(), r.notices.list(), nil
}

func (l Listener) listen(file *source) { l(file.Source, &file.sink) }

func (Listener) measure(*notices) (*grader.Measurements, error) { return &grader.Measurements{}, nil }
