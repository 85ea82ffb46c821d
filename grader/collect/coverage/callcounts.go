package coverage

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"net/http"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"shipgrade/grader"
	"shipgrade/grader/mask"
	"shipgrade/grader/reference"
)

const (
	// keptRows is how many counts of one log's day keep their path. Up to workingRows are held
	// while it is read, so that a busy endpoint that shows late is still among them.
	keptRows    = 10_000
	workingRows = 5 * keptRows
	// The other calls are counted in pools, by a hash of their path. A pool tells Coverage which
	// paths may have had calls that it cannot see.
	pools        = 4096
	poolPrefix   = reference.PooledPaths
	poolMethod   = "ANY"
	maxPathBytes = 1000
)

type callKey struct {
	method, path string
	status       int
}

// callCounts counts one log's calls of one day within bounded memory.
type callCounts struct {
	log           string
	notHTTP       int64
	named, pooled map[callKey]*int64
}

func newCallCounts(log string) *callCounts {
	return &callCounts{log: log, named: map[callKey]*int64{}, pooled: map[callKey]*int64{}}
}

// add counts a call, and returns by how many rows the counts grew.
func (c *callCounts) add(key callKey) int {
	if count := c.named[key]; count != nil {
		*count++
		return 0
	}
	before := len(c.named) + len(c.pooled)
	if !canBeStored(key.path) {
		addCount(c.pooled, pooledKey(key), 1)
	} else {
		// The key is part of a whole line, which is not to be kept.
		addCount(c.named, callKey{strings.Clone(key.method), strings.Clone(key.path), key.status}, 1)
	}
	if len(c.named) > workingRows {
		c.poolExcess()
	}
	return len(c.named) + len(c.pooled) - before
}

func canBeStored(path string) bool {
	return len(path) <= maxPathBytes && !isPool(path) && utf8.ValidString(path) && !strings.ContainsFunc(path, unicode.IsControl) && mask.Text(path) == path
}

func addCount(counts map[callKey]*int64, key callKey, count int64) {
	if counts[key] == nil {
		counts[key] = new(int64)
	}
	*counts[key] += count
}

// poolExcess pools all but keptRows counts: first those of 404s, then the smallest.
func (c *callCounts) poolExcess() {
	if len(c.named) <= keptRows {
		return
	}
	rows := rowsOf(c.named)
	slices.SortFunc(rows, func(a, b reference.ProductionCalls) int {
		if order := cmp.Compare(keepPriority(b), keepPriority(a)); order != 0 {
			return order
		}
		return compareCalls(a, b)
	})
	for _, row := range rows[keptRows:] {
		key := callKey{row.Method, row.Path, row.Status}
		delete(c.named, key)
		addCount(c.pooled, pooledKey(key), row.Count)
	}
}

func keepPriority(row reference.ProductionCalls) int64 {
	if row.Status == http.StatusNotFound {
		return math.MinInt64 + row.Count
	}
	return row.Count
}

// pooledKey keeps of a call only what decides whether it may be left out.
func pooledKey(key callKey) callKey {
	switch {
	case key.method == http.MethodHead:
		return callKey{http.MethodHead, poolPrefix, 0}
	case key.method == http.MethodOptions:
		return callKey{http.MethodOptions, poolPrefix, 0}
	case key.status == http.StatusNotFound:
		return callKey{poolMethod, poolOf(key.path), key.status}
	}
	return callKey{poolMethod, poolOf(key.path), 0}
}

// poolOf is part of what is stored, so its result for a path must never change.
func poolOf(path string) string {
	return fmt.Sprintf("%s%03x", poolPrefix, crc32.ChecksumIEEE([]byte(grader.WithoutParameterNames(" "+path)))%pools)
}

func isPool(path string) bool { return strings.HasPrefix(path, poolPrefix) }

func (c *callCounts) stored(day string) reference.ProductionDay {
	c.poolExcess()
	rows := append(rowsOf(c.named), rowsOf(c.pooled)...)
	slices.SortFunc(rows, compareCalls)
	return reference.ProductionDay{Day: day, Log: c.log, NotHTTP: c.notHTTP, Calls: rows}
}

func rowsOf(counts map[callKey]*int64) []reference.ProductionCalls {
	rows := make([]reference.ProductionCalls, 0, len(counts))
	for key, count := range counts {
		rows = append(rows, reference.ProductionCalls{Method: key.method, Path: key.path, Status: key.status, Count: *count})
	}
	return rows
}

func compareCalls(a, b reference.ProductionCalls) int {
	return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Method, b.Method), cmp.Compare(a.Status, b.Status))
}
