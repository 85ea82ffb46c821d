package collect

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unique"

	"shipgrade/grader"
	"shipgrade/grader/ahead"
	"shipgrade/grader/compare"
	"shipgrade/grader/compare/issued"
	"shipgrade/grader/evidence"
	"shipgrade/grader/packed"
)

// Live is evidence that is made while it is collected, in place of a request's Evidence and Recording.
type Live struct {
	Recorded *Recorded
	// Name is how sources call it.
	Name string
	// Play sends the exchanges and notices, one at a time, and returns after the last. Reader.Measure returns its error as it is.
	Play func(*evidence.Sink) error
}

// Recorded is the calls of a recording, for a replayer.
type Recorded struct {
	// Inbound is in the order that evidence.Replay.Of counts by. Run has the same calls, as a script and a comparison need them.
	Inbound  *packed.Exchanges
	Run      *compare.Run
	Outbound []*evidence.Exchange
	// Origins counts the inbound calls by origin, before Request.Origin left any out.
	Origins map[string]int
	// SQL is what the recording has of databases.
	SQL []*evidence.SQLCall

	files []*recordedFile
	// names holds those of the inbound calls.
	names   []unique.Handle[CallName]
	namer   *Namer
	notices Notices
}

type recordedFile struct {
	grader.Source
	// calls has nil for the next inbound call.
	calls []*evidence.Exchange
	sql   []*evidence.SQLCall
}

// NewRecorded returns a recording with no calls.
func NewRecorded() (*Recorded, error) {
	run, err := compare.NewRun()
	return &Recorded{Inbound: &packed.Exchanges{}, Run: run}, err
}

// AddInbound does not keep e.
func (r *Recorded) AddInbound(e *evidence.Exchange, name CallName) {
	r.Inbound.Add(e)
	r.Run.Add(e, name.Endpoint)
	r.names = append(r.names, unique.Make(name))
}

// All gives the inbound calls, each unpacked anew, and then the outbound ones.
func (r *Recorded) All(yield func(*evidence.Exchange) bool) {
	for e := range r.Inbound.All() {
		if !yield(e) {
			return
		}
	}
	slices.Values(r.Outbound)(yield)
}

// ReadRecording reads the calls of a request's Recording. It fails for a spec that a report would refuse.
func ReadRecording(ctx context.Context, req Request) (*Recorded, error) {
	recorded, err := NewRecorded()
	if err != nil {
		return nil, err
	}
	recorded.Run.StaysOpen = len(req.Noise)+len(req.Evidence) > 0
	req.Evidence, req.Noise, req.Production = nil, nil, nil
	r := NewReader(ctx, &req)
	r.listeners = append(r.listeners, recorded.listen)
	if err := r.readRequest(); err != nil {
		return nil, err
	}
	recorded.Origins, recorded.namer, recorded.notices = r.Run.origins, r.Run.Endpoints, r.Notices
	return recorded, nil
}

func (r *Recorded) listen(file *Source) {
	kept := &recordedFile{Source: file.Source}
	r.files = append(r.files, kept)
	file.Inbound.Listen(func(c *Call) error {
		r.AddInbound(c.Exchange, c.CallName)
		kept.calls = append(kept.calls, nil)
		return nil
	})
	file.Sink.SQLCalls.Listen(func(c *evidence.SQLCall) error {
		r.SQL, kept.sql = append(r.SQL, c), append(kept.sql, c)
		return nil
	})
	file.Outbound.Listen(func(c *Call) error {
		r.Outbound, kept.calls = append(r.Outbound, c.Exchange), append(kept.calls, c.Exchange)
		return nil
	})
}

// ByCalls lists the origins, the one with the most calls first.
func (r *Recorded) ByCalls() []string {
	return slices.SortedFunc(maps.Keys(r.Origins), func(a, b string) int { return cmp.Or(r.Origins[b]-r.Origins[a], strings.Compare(a, b)) })
}

// Keep drops the inbound calls to other origins, as Request.Origin would have.
func (r *Recorded) Keep(origin string) error {
	kept, err := NewRecorded()
	if err != nil {
		return err
	}
	kept.Run.StaysOpen = r.Run.StaysOpen
	ids, next := &issued.IDs{}, 0
	for _, file := range r.files {
		var calls []*evidence.Exchange
		for _, outbound := range file.calls {
			if outbound == nil {
				e := r.Inbound.At(next)
				next++
				if Origin(e.URL) != origin {
					continue
				}
				kept.AddInbound(e, r.namer.nameCall(e, ids))
			}
			calls = append(calls, outbound)
		}
		file.calls = calls
	}
	r.Inbound, r.Run, r.names = kept.Inbound, kept.Run, kept.names
	return nil
}

// Origin returns a URL's scheme and host, spelt in one way. It is "" for a URL with no host.
func Origin(u *url.URL) string {
	if u.Host == "" {
		return ""
	}
	scheme := cmp.Or(u.Scheme, "http")
	return scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPorts[scheme])
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// readRecorded stands in for reading the recording.
func (r *Reader) readRecorded(from *Recorded) error {
	r.Notices = Notices{slices.Clone(from.notices.overall), slices.Clone(from.notices.single), from.notices.dropped}
	inbound := 0
	for _, file := range from.files {
		err := r.read(&Source{Source: file.Source, Role: Recording}, func(sink *evidence.Sink) error {
			call := func(i int) *evidence.Exchange {
				if e := file.calls[i]; e != nil {
					return new(*e) // routing writes to an exchange that the mocks are reading
				}
				inbound++
				return from.Inbound.At(inbound - 1)
			}
			for _, e := range ahead.Each(len(file.calls), call, (*evidence.Exchange).BodyBytes) {
				if err := sink.Exchanges.Send(e); err != nil {
					return err
				}
			}
			for _, c := range file.sql {
				if err := sink.SendSQL(c); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return InFile(file.Name, err)
		}
	}
	return nil
}
