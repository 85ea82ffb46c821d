package traffic

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/ahead"
	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

// harLog tells a HAR from the JSON logs that also have a key "log".
var harLog = regexp.MustCompile(`"log"\s*:\s*\{\s*"(?:version|creator|browser|pages|entries|comment|_\w*)"`)

// harProxy matches the creators that write headers as they were sent. A browser's export may leave cookies out.
var harProxy = regexp.MustCompile(`(?i)^(?:shipgrade|mitmproxy|charles|fiddler|browser(?:up|mob))`)

// IsHAR recognizes a HAR.
func IsHAR(head *scan.Head) bool { return head.JSONKey == "log" && harLog.Match(head.Text) }

type harReader struct {
	yield    func(harCall) bool
	attached attachedBodies
	// calls counts the calls, also those that are left out.
	calls        int
	leftOut      map[string]int
	keepsCookies bool
}

// harCall is an entry that was read: an exchange, or else SQL.
type harCall struct {
	exchange *evidence.Exchange
	sql      *evidence.SQLCall
	bytes    int
}

func (c harCall) sendTo(sink *evidence.Sink) error {
	if c.sql != nil {
		return sink.SendSQL(c.sql)
	}
	return sink.Exchanges.Send(c.exchange)
}

// ReadHAR sends an exchange for each HTTP call, and the SQL that a recorder wrote between them.
func ReadHAR(f *scan.Source, sink *evidence.Sink) error {
	r := &harReader{attached: attachedBodies{folder: f.Folder, limits: f.Limits}, leftOut: map[string]int{}}
	var broken error
	// Reading an entry takes about as long as all that the sink does with it.
	read := func(yield func(harCall) bool) {
		r.yield = yield
		broken = f.EachDocument(eachHAREntry(r.creator, r.entry))
	}
	for call := range ahead.Of(read, func(c harCall) int { return c.bytes }) {
		if err := call.sendTo(sink); err != nil {
			return err
		}
	}
	if broken != nil {
		return broken
	}
	if r.calls == 0 {
		return errors.New("the HAR holds no HTTP call")
	}
	for _, kind := range slices.Sorted(maps.Keys(r.leftOut)) {
		if err := sink.Notices.Send(fmt.Sprintf("Left out %s %s.", wording.Plural(r.leftOut[kind], "request"), kind)); err != nil {
			return err
		}
	}
	return nil
}

// eachHAREntry returns a reader of one HAR, which calls creator for that member and entry for each of its entries.
func eachHAREntry(creator, entry func(*scan.JSON) error) func(*scan.JSON) error {
	return func(j *scan.JSON) error {
		return j.Member("log", func() error {
			return j.Members(func(key string) error {
				switch key {
				case "creator":
					return creator(j)
				case "entries":
					return j.Elements(entry)
				}
				return j.Skip()
			})
		})
	}
}

// creator takes one of another shape for an unknown tool.
func (r *harReader) creator(j *scan.JSON) error {
	var text jsontext.Value
	var tool struct {
		Name string `json:"name"`
	}
	err := j.Decode(&text)
	r.keepsCookies = json.Unmarshal(text, &tool) == nil && harProxy.MatchString(tool.Name)
	return err
}

func (r *harReader) entry(j *scan.JSON) error {
	var entry harEntry
	start := j.InputOffset()
	if err := j.Decode(&entry); err != nil {
		return err
	}
	written := int(j.InputOffset() - start)
	if entry.Postgres != nil {
		call, err := entry.sqlCall()
		if err != nil {
			return j.At(err)
		}
		r.calls++
		return r.give(harCall{sql: call, bytes: written})
	}
	exchange, err := entry.exchange(&r.attached)
	if errors.Is(err, errNotHTTP) {
		r.leftOut[leftOutNoHTTP]++
		return nil
	}
	if err != nil {
		return j.At(err)
	}
	exchange.KeepsCookies = r.keepsCookies
	r.calls++
	if kind := entry.skipReason(exchange); kind != "" {
		r.leftOut[kind]++
		return nil
	}
	entry.applyOutcome(exchange)
	return r.give(harCall{exchange: exchange, bytes: max(written, exchange.BodyBytes())}) // a body may be in a file of its own
}

func (r *harReader) give(c harCall) error {
	if wanted := r.yield(c); !wanted {
		return errors.New("no more calls are wanted")
	}
	return nil
}
