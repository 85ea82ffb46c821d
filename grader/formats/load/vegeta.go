package load

import (
	"bytes"
	"errors"
	"net/http"
	"regexp"
	"sync"
	"time"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

var errSampleTime = errors.New("a sample's time must be a number between 0 and a year")

// IsVegeta recognizes vegeta's results as JSON lines.
func IsVegeta(head *scan.Head) bool {
	return head.JSONKey == "seq" && bytes.Contains(head.Text, []byte(`"attack"`))
}

type vegetaResult struct {
	Code   *uint16 `json:"code"`
	Nanos  *int64  `json:"latency"`
	Error  string  `json:"error"`
	Method string  `json:"method"`
	URL    string  `json:"url"`
}

// goRequest is how Go's client starts an error. The URL may hold a secret, and the endpoint stands for it.
var goRequest = regexp.MustCompile(`^[A-Z][a-z]+ "?https?://\S+: `)

// ReadVegeta sends a sample for each result.
func ReadVegeta(f *scan.Source, sink *evidence.Sink) error {
	if err := sink.LoadTests.Send(evidence.LoadTest{Tool: "vegeta", Layout: "lines"}); err != nil {
		return err
	}
	return scan.EachRecord(f, func(r *vegetaResult) error { return r.send(sink) })
}

func (r *vegetaResult) send(sink *evidence.Sink) error {
	if r.Code == nil || r.Nanos == nil {
		return errors.New("the line is not a vegeta result: it needs a code and a latency")
	}
	if *r.Code == 0 && r.URL == "" && r.Error == "no targets to attack" {
		return nil // how an attack with -lazy ends; nothing was sent
	}
	sample := evidence.LoadSample{
		Method: r.Method, Label: r.URL, Millis: float64(*r.Nanos) / float64(time.Millisecond),
		Status: int(*r.Code), Answered: *r.Code > 0, Verdict: evidence.Good,
	}
	if sample.Millis < 0 || sample.Millis > evidence.MaxMillis {
		return errSampleTime
	}
	// This is what vegeta's own report counts as a success.
	if sample.Status < http.StatusOK || sample.Status >= http.StatusBadRequest {
		sample.Verdict, sample.Detail = evidence.Bad, r.Error[len(goRequest.FindString(r.Error)):]
	}
	return sink.LoadSamples.Send(sample)
}

// vegetaUnencoded matches vegeta's two other encodings: gob, which starts by naming the fields
// of a result, and CSV, which starts with a time in nanoseconds, a status and three more numbers.
// It is slow to compile, and few commands need it.
var vegetaUnencoded = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?s:.{0,16}\x06Result.{0,200}\x07Latency.{0,16}\x08BytesOut)|^\d{19},\d{1,3},\d+,\d+,\d+,`)
})

// IsUnencodedVegeta recognizes results that `vegeta encode` has yet to turn into JSON lines.
func IsUnencodedVegeta(head *scan.Head) bool { return vegetaUnencoded().Match(head.Text) }
