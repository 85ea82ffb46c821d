// Package formats recognizes evidence files by their content and reads them as facts.
package formats

import (
	"crypto/sha256"
	"io"
	"io/fs"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
)

// Kind is a kind of file that can be read.
type Kind struct {
	Name  string
	Feeds []grader.Family
}

// A format is a row of the format table.
type format struct {
	Kind
	// extensions never recognize a file. They only tell that one which is empty or unreadable
	// was meant as evidence.
	extensions []string
	matches    func(*shape) bool
	read       func(*File, *evidence.Sink) error
}

// formatTable is tried in order, and the first match wins.
var formatTable = []format{
	{Kind{KindJUnit, []grader.Family{grader.Regression}}, []string{".xml"}, isJUnit, readJUnit},
	{Kind{kindHAR, trafficFamilies()}, []string{".har"}, isHAR, readHAR},
	{Kind{"proxymock RRPair Markdown", rrPairFamilies()}, nil, isRRPairMarkdown, readRRPairMarkdown},
	{Kind{"proxymock RRPair JSON", rrPairFamilies()}, []string{".json"}, isRRPairJSON, readRRPairJSON},
	{Kind{"k6 summary", loadFamilies()}, []string{".json"}, isK6Summary, readK6Summary},
	{Kind{"k6 JSON lines", loadFamilies()}, []string{".json", ".ndjson"}, isK6Stream, readK6Stream},
	{Kind{"JMeter CSV", loadFamilies()}, []string{".jtl"}, isJMeterCSV, readJMeterCSV},
	{Kind{"JMeter XML", loadFamilies()}, []string{".jtl"}, isJMeterXML, readJMeterXML},
	{Kind{KindVegeta, loadFamilies()}, []string{".json"}, isVegeta, readVegeta},
	{Kind{"WireMock journal", []grader.Family{grader.MockFidelity, grader.Resilience, grader.Security}}, []string{".json"}, isWireMock, readWireMock},
	{Kind{KindSARIF, []grader.Family{grader.Security}}, []string{".sarif"}, isSARIF, readSARIF},
	{Kind{"Measurements JSON", measuredFamilies()}, []string{".json"}, isMeasurements, readMeasurements},
	{Kind{KindKubernetes, []grader.Family{grader.RuntimeHealth}}, []string{".json"}, isKubernetes, readKubernetes},
	{Kind{"PostgreSQL jsonlog", []grader.Family{grader.DataLayer}}, []string{".json"}, isPostgresJSON, readPostgresJSON},
	{Kind{"PostgreSQL csvlog", []grader.Family{grader.DataLayer}}, nil, isPostgresCSV, readPostgresCSV},
	// These two feed no family: they are for the Quality scorecard alone.
	{Kind{KindQuality, nil}, []string{".json"}, isQuality, readQuality},
	{Kind{KindAxe, nil}, []string{".json"}, isAxe, readAxe},
	// These two are known by any one line, so every other kind has its turn first.
	{Kind{"PostgreSQL log", []grader.Family{grader.DataLayer}}, nil, isPostgresLog, readPostgresLog},
	{Kind{"access log", []grader.Family{grader.Coverage}}, nil, isAccessLog, readAccessLog},
}

// Kinds lists the kinds of file that feed readiness.
func Kinds() (kinds []Kind) {
	for _, f := range formatTable {
		if len(f.Feeds) > 0 {
			kinds = append(kinds, Kind{f.Name, slices.Clone(f.Feeds)})
		}
	}
	return kinds
}

// Opener gives a file's bytes from the start, each time it is called.
type Opener func() (io.ReadCloser, error)

// File is a file of a known kind.
type File struct {
	open   Opener
	format *format
	limits limits
	// folder holds the files that a HAR names; nil if there is none.
	folder fs.FS
	// export is nil unless the file is a log in that form.
	export *logExport
}

// Kind is the name of the file's kind.
func (f *File) Kind() string { return f.format.Name }

// Read sends the file's facts to sink. After an error, what was sent must not be used.
func (f *File) Read(sink *evidence.Sink) error { return f.format.read(f, sink) }

// Digest identifies a file's text, however it was compressed or marked.
type Digest [sha256.Size]byte

// Digest reads the whole file for its digest.
func (f *File) Digest() (Digest, error) {
	text, err := f.text()
	if err != nil {
		return Digest{}, err
	}
	defer text.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, text)
	return Digest(hash.Sum(nil)), err
}

// The kinds that the Quality scorecard reads.
const (
	KindQuality = "Quality JSON"
	KindSARIF   = "SARIF"
	KindAxe     = "axe-core JSON"
	KindJUnit   = "JUnit XML"
)

// KindVegeta is the kind that `vegeta encode` makes of the files that give ErrUnencoded.
const KindVegeta = "vegeta JSON lines"

// KindNames lists the names of Kinds.
func KindNames() (names []string) {
	for _, kind := range Kinds() {
		names = append(names, kind.Name)
	}
	return names
}
