package grader

import (
	"errors"
	"math"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/fields"
)

// notGiven marks a count until the JSON sets it.
const notGiven = math.MinInt64

var nullsAndPresets = json.JoinUnmarshalers(
	notNull(func() int64 { return 0 }),
	notNull(func() *Rate { return &Rate{Total: notGiven} }),
	notNull(func() *Timing { return &Timing{Transactions: notGiven} }),
	notNull(func() *Scan { return &Scan{Scanned: notGiven} }),
	notNull(func() *Runtime { return &Runtime{} }),
)

// notNull refuses null for a type, and has any other value decoded as usual on top of a preset.
func notNull[T any](preset func() T) *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(dec *jsontext.Decoder, into *T) error {
		if dec.PeekKind() == 'n' {
			return errors.New("null")
		}
		*into = preset()
		return errors.ErrUnsupported
	})
}

// findingLimit stops one decoding at MaxFindings, whatever families they are spread over.
func findingLimit() *json.Unmarshalers {
	seen := 0
	return json.UnmarshalFromFunc(func(*jsontext.Decoder, *Finding) error {
		if seen++; seen > MaxFindings {
			return tooManyFindings("measurements")
		}
		return errors.ErrUnsupported
	})
}

// StrictMeasurements is the option for decoding measurements that others wrote. It refuses a null
// family or count, and a family that does not say how much was measured. A script that failed
// writes these, and each would read as a family that is n/a.
func StrictMeasurements() json.Options {
	return json.WithUnmarshalers(json.UnmarshalFromFunc(decodeStrictly))
}

func decodeStrictly(dec *jsontext.Decoder, m *Measurements) error {
	type plain Measurements
	if err := json.UnmarshalDecode(dec, (*plain)(m), json.WithUnmarshalers(json.JoinUnmarshalers(nullsAndPresets, findingLimit()))); err != nil {
		return err
	}
	var problems fields.Errors
	need := func(family Family, key string, count int64) {
		if count == notGiven {
			problems.Add("measurements."+string(family)+"."+key, "is required; leave out a family that was not measured")
		}
	}
	for _, info := range familyTable {
		if rate := m.Rate(info.Family); rate != nil {
			// A cause explains itself, and passes without a total do not add up.
			if rate.Total == notGiven && (rate.Cause != "" || rate.Passed > 0) {
				rate.Total = 0
			}
			need(info.Family, "total", rate.Total)
		}
	}
	if m.Performance != nil {
		need(Performance, "transactions", m.Performance.Transactions)
	}
	if scan := m.Security; scan != nil {
		// Findings are graded however much was scanned.
		if scan.Scanned == notGiven && len(scan.Findings) > 0 {
			scan.Scanned = 0
		}
		need(Security, "scanned", scan.Scanned)
	}
	return problems.Err()
}
