package demo

import (
	_ "embed"
	"fmt"
	"html"
	"strings"
	"testing/fstest"
	"time"

	"shipgrade/grader/collect"
)

// A run is what went right and wrong in one sample build. Its files are written from it.
type run struct {
	failing int // how many of the sample tests fail
	// suites are more tests, as JUnit XML.
	suites string
	// full adds a replay, with its recording, its database's log and its pods, to the test results.
	full bool
	pace float64 // how long the replay's calls take, against the recording's 1
	// These count the shoppers whose calls show the fault.
	wrongTotals, mockMisses, extraSQL int
	fragile                           bool // passes a dependency's failure on
	// recording is the reference run, whose file holds the inbound calls alone.
	recording bool
	restarts  int
	// untested, if not 0, adds a coverage report and a change, with about that many new lines of one file uncovered.
	untested int
}

//go:embed openapi.yaml
var spec []byte

var (
	suites    = []string{"Cart", "Checkout", "Pricing", "Shipping", "Refund", "Account", "Coupon", "Tax"}
	behaviour = []string{
		"totals add up", "rounds to the cent", "rejects an empty request", "keeps the currency", "survives a retry",
		"pages its results", "honours a time-out", "logs the change", "sorts newest first", "handles unicode",
	}
	variants = []string{"guest", "member", "staff", "partner", "mobile"}
)

// junit writes 400 test cases, of which the same ones fail first in every run.
func (r run) junit(service string) []byte {
	var b strings.Builder
	b.WriteString(`<?xml version="1.0" encoding="UTF-8"?>` + "\n<testsuites>\n")
	failed := 0
	for _, suite := range suites {
		fmt.Fprintf(&b, `<testsuite name="%s.%sTest">`+"\n", service, suite)
		for _, does := range behaviour {
			for _, variant := range variants {
				fmt.Fprintf(&b, `<testcase classname="%s.%sTest" name="%s [%s]" time="0.%03d">`, service, suite, does, variant, len(suite)*len(does)+len(variant))
				if does == behaviour[1] && failed < r.failing {
					failed++
					message := fmt.Sprintf("expected <%d.99> but was <%d.00>", 10+failed, 11+failed)
					fmt.Fprintf(&b, `<failure message="%s">at %s.%sTest.roundsToTheCent(%[3]sTest.java:58)</failure>`, html.EscapeString(message), service, suite)
				}
				b.WriteString("</testcase>\n")
			}
		}
		b.WriteString("</testsuite>\n")
	}
	b.WriteString(r.suites + "</testsuites>\n")
	return []byte(b.String())
}

func (r run) pods(service string) []byte {
	return fmt.Appendf(nil, `{"kind":"List","apiVersion":"v1","items":[{"kind":"Pod",
"metadata":{"name":"%[1]s-6b7f9c8d54-x2x7q","namespace":"staging","labels":{"pod-template-hash":"6b7f9c8d54"},
"ownerReferences":[{"kind":"ReplicaSet","name":"%[1]s-6b7f9c8d54","controller":true}]},
"status":{"phase":"Running","conditions":[{"type":"Ready","status":"True"}],
"containerStatuses":[{"name":"app","ready":true,"restartCount":%d,"state":{"running":{}}}]}}]}`, service, r.restarts)
}

func folder(name string, files map[string][]byte) []collect.Input {
	tree := fstest.MapFS{}
	for file, content := range files {
		tree[name+"/"+file] = &fstest.MapFile{Data: content}
	}
	return []collect.Input{{FS: tree, Path: name, Name: name}}
}

// addFiles writes the run's evidence as a CI job would leave it.
func (r run) addFiles(req *collect.Request, now time.Time) {
	results := map[string][]byte{"junit.xml": r.junit(req.Service)}
	if r.full {
		replay, recording := r.shop(now), run{pace: 1, recording: true}.shop(time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC))
		results["traffic.har"], results["postgres.log"], results["pods.json"] = replay.har(), []byte(replay.sql.String()), r.pods(req.Service)
		req.Recording = folder("recording", map[string][]byte{"traffic.har": recording.har(), "postgres.log": []byte(recording.sql.String())})
	}
	if r.untested > 0 {
		results["lcov.info"] = r.lcov()
		addChange(req)
	}
	req.Evidence = folder("results", results)
}

func oneFile(name, content string) collect.Input {
	return collect.Input{FS: fstest.MapFS{name: {Data: []byte(content)}}, Path: name, Name: name}
}
