package formats

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/fields"
	"shipgrade/grader/rollout"
)

// ErrRollout is the error for a Rollout document or bundle that was given as other evidence.
var ErrRollout = errors.New("it belongs to the Rollout scorecard; see shipgrade rollout --help")

func isRolloutKey(key string) bool {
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
func ReadRollout(open Opener) (*RolloutDocument, error) {
	var doc RolloutDocument
	if err := decodeStrictly(anyFile(open), &doc); err != nil {
		return nil, err
	}
	if doc.Scenarios == nil && doc.Benchmark == nil && doc.Queue == nil && doc.Runtime == nil {
		return nil, errors.New("it holds no evidence; the keys are scenarios, benchmark, queue_telemetry and runtime")
	}
	return &doc, fields.Check(&doc).Err()
}

// Traffic returns the file if it is a capture of HTTP traffic, and nil if it is anything else.
func Traffic(name string, open Opener) (*File, error) {
	f, err := Recognize(name, open)
	switch {
	case err == nil && (slices.Equal(f.format.Feeds, trafficFamilies()) || slices.Equal(f.format.Feeds, rrPairFamilies())):
		return f, nil
	case extension(name) != ".har":
		return nil, nil
	case err == nil:
		return nil, fmt.Errorf("it is named as a HAR file, but is %s", f.Kind())
	}
	return nil, err
}

// EachLine calls take with every line of a text file, without its ending.
func EachLine(open Opener, take func(string) error) error {
	return anyFile(open).eachLine(func(l line) error {
		if strings.IndexByte(l.text, 0) >= 0 {
			return errors.New("it is not text: it holds a NUL byte")
		}
		return take(l.text)
	})
}
