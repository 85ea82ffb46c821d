package packed

import (
	"encoding/binary"
	"iter"
	"maps"
	"math"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"shipgrade/grader/evidence"
)

// Exchanges is a list of calls, each in about a tenth of its own memory. Once all are added, it is safe for
// concurrent use. Its zero value is empty.
type Exchanges struct {
	// Answers lie apart, so that reading the requests does not decompress them.
	requests, answers *Texts
	places            []place
	// rare holds, by index, what is left of a call that has fields which are not packed.
	rare   map[int]*evidence.Exchange
	record record
	mu     sync.Mutex
}

type place struct{ request, answer Extent }

// Len is the number of calls.
func (l *Exchanges) Len() int { return len(l.places) }

// Add does not keep e. Its start reads back in UTC.
func (l *Exchanges) Add(e *evidence.Exchange) {
	const blockBytes, cached = 16 << 10, 32
	if l.requests == nil {
		l.requests, l.answers, l.rare = NewTexts(Quick(), blockBytes, cached), NewTexts(Quick(), blockBytes, cached), map[int]*evidence.Exchange{}
	}
	if rest := unpacked(e); rest != nil {
		l.rare[l.Len()] = rest
	}
	u := e.URL
	l.record = l.record[:0].message(&e.Request).texts(e.ID, e.Method, u.Scheme, u.Host, u.Path, u.RawPath, u.RawQuery).
		numbers(uint64(e.Status), uint64(e.Start.Unix()), uint64(e.Start.Nanosecond()), math.Float64bits(e.Millis)).
		flags(e.Untimed, e.Reused, e.KeepsCookies)
	request := l.requests.Put(l.record)
	l.record = l.record[:0].message(&e.Response)
	l.places = append(l.places, place{request, l.answers.Put(l.record)})
}

// unpacked returns a call less the fields that Add packs, or nil if that leaves nothing. So no field can be lost.
func unpacked(e *evidence.Exchange) *evidence.Exchange {
	rest, u := *e, *e.URL
	u.Scheme, u.Host, u.Path, u.RawPath, u.RawQuery = "", "", "", "", ""
	rest.ID, rest.Method, rest.URL, rest.Status, rest.Start, rest.Millis = "", "", nil, 0, time.Time{}, 0
	rest.Untimed, rest.Reused, rest.KeepsCookies = false, false, false
	rest.Request, rest.Response = evidence.Message{}, evidence.Message{}
	if u == (url.URL{}) && reflect.ValueOf(rest).IsZero() {
		return nil
	}
	rest.URL = new(u)
	return new(rest)
}

// At returns a copy of a call, which may be changed.
func (l *Exchanges) At(i int) *evidence.Exchange {
	e, answer := l.Request(i), l.read(l.answers, l.places[i].answer)
	e.Response = answer.message()
	return e
}

// Request is At without the Response.
func (l *Exchanges) Request(i int) *evidence.Exchange {
	e, u, r := &evidence.Exchange{}, &url.URL{}, l.read(l.requests, l.places[i].request)
	if rest := l.rare[i]; rest != nil {
		*e, *u = *rest, *rest.URL
	}
	e.Request, e.ID, e.Method, e.URL = r.message(), r.text(), r.text(), u
	u.Scheme, u.Host, u.Path, u.RawPath, u.RawQuery = r.text(), r.text(), r.text(), r.text(), r.text()
	e.Status, e.Start, e.Millis = int(r.number()), time.Unix(int64(r.number()), int64(r.number())).UTC(), math.Float64frombits(r.number())
	e.Untimed, e.Reused, e.KeepsCookies = r.flag(), r.flag(), r.flag()
	return e
}

// All gives each call as At does.
func (l *Exchanges) All() iter.Seq[*evidence.Exchange] {
	return func(yield func(*evidence.Exchange) bool) {
		for i := range l.Len() {
			if !yield(l.At(i)) {
				return
			}
		}
	}
}

func (l *Exchanges) read(from *Texts, at Extent) recordReader {
	l.mu.Lock()
	defer l.mu.Unlock()
	return recordReader{from.Get(at)}
}

// record is numbers as varints, and texts after their lengths.
type record []byte

func (r record) numbers(all ...uint64) record {
	for _, n := range all {
		r = binary.AppendUvarint(r, n)
	}
	return r
}

func (r record) flags(all ...bool) record {
	for _, set := range all {
		if set {
			r = append(r, 1)
		} else {
			r = append(r, 0)
		}
	}
	return r
}

func (r record) texts(all ...string) record {
	for _, text := range all {
		r = append(binary.AppendUvarint(r, uint64(len(text))), text...)
	}
	return r
}

func (r record) message(m *evidence.Message) record {
	r = append(r.flags(m.BodyKnown).numbers(uint64(len(m.Body))), m.Body...).numbers(uint64(len(m.Header)))
	// In one order, the headers of neighbors compress far better.
	names := slices.AppendSeq(make([]string, 0, 16), maps.Keys(m.Header))
	slices.Sort(names)
	for _, name := range names {
		r = r.texts(name).numbers(uint64(len(m.Header[name]))).texts(m.Header[name]...)
	}
	return r
}

type recordReader struct{ rest string }

func (r *recordReader) number() uint64 {
	n, size := binary.Uvarint([]byte(r.rest[:min(len(r.rest), binary.MaxVarintLen64)]))
	r.rest = r.rest[size:]
	return n
}

func (r *recordReader) flag() bool { return r.number() == 1 }

func (r *recordReader) text() (text string) {
	// An empty part of a text would hold on to it.
	if size := r.number(); size > 0 {
		text, r.rest = r.rest[:size], r.rest[size:]
	}
	return text
}

// message must come first in its record. It copies what follows the body, so that no text of a call holds on to a block.
func (r *recordReader) message() (m evidence.Message) {
	m.BodyKnown = r.flag()
	if body := r.text(); body != "" {
		m.Body = []byte(body)
	}
	r.rest = strings.Clone(r.rest)
	names := int(r.number())
	m.Header = make(http.Header, names)
	values := make([]string, 0, names)
	for range names {
		name, from := r.text(), len(values)
		for range r.number() {
			values = append(values, r.text())
		}
		m.Header[name] = values[from:len(values):len(values)]
	}
	return m
}
