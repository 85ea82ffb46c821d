package native

import (
	"errors"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/fields"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/rollout"
)

// IsRolloutKey reports whether a top-level key is that of a Rollout document.
func IsRolloutKey(key string) bool {
	return slices.Contains([]string{"scenarios", "benchmark", "queue_telemetry"}, key)
}

// RolloutDocument is the JSON that a team's own shadow harness writes.
type RolloutDocument struct {
	Scenarios []ScenarioFrames `json:"scenarios" validate:"max=20000,dive"`
	// Benchmark is nil if no gate is attached. An empty list is a gate with no metric.
	Benchmark []rollout.Metric        `json:"benchmark" validate:"max=20000,dive"`
	Queue     *rollout.QueueTelemetry `json:"queue_telemetry"`
	Runtime   *rollout.Runtime        `json:"runtime"`
}

// ScenarioFrames is the two series of frames of one scenario.
type ScenarioFrames struct {
	Name      string `json:"name" validate:"filled"`
	Baseline  frames `json:"baseline" validate:"required"`
	Candidate frames `json:"candidate" validate:"required"`
}

type frames []string

// UnmarshalJSONFrom refuses a null frame, which would otherwise be read as, and match, an empty one.
func (f *frames) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		return errors.ErrUnsupported
	}
	*f = frames{}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for {
		token, err := dec.ReadToken()
		switch kind := token.Kind(); {
		case err != nil, kind == ']':
			return err
		case kind == '"':
			*f = append(*f, token.String())
		default:
			return &json.SemanticError{JSONPointer: dec.StackPointer(), GoType: reflect.TypeFor[string]()}
		}
	}
}

// ReadRollout reads a Rollout document strictly, since a misspelt key would drop evidence.
func ReadRollout(open scan.Opener) (*RolloutDocument, error) {
	var doc RolloutDocument
	if err := scan.DecodeStrict(scan.NewSource(open), &doc); err != nil {
		return nil, err
	}
	if doc.Scenarios == nil && doc.Benchmark == nil && doc.Queue == nil && doc.Runtime == nil {
		return nil, errors.New("it holds no evidence; the keys are scenarios, benchmark, queue_telemetry and runtime")
	}
	return &doc, fields.Check(&doc).Err()
}
