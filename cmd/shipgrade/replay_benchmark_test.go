package main

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"testing"
)

// BenchmarkReplay sends 1,000 recorded reads to a trivial server in the same process, and grades every answer.
func BenchmarkReplay(b *testing.B) {
	const calls, answer = 1000, `{"id":7,"name":"Green tea","price":450}`
	target := listenWith(b, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, answer)
	})
	var recorded []recordedCall
	for i := range calls {
		recorded = append(recorded, recordedCall{request: fmt.Sprintf("GET /items/%d", i), status: http.StatusOK, answer: answer})
	}
	recording := writeRecording(b, recorded...)
	b.ResetTimer()
	report := shipgrade(b, "replay", recording, "--target", target, "--concurrency", "16", "--repeat", strconv.Itoa(b.N), "--json").want(exitReady).report()
	equal(b, "calls that passed", report.Measurements.Regression.Passed, int64(calls*b.N))
	b.ReportMetric(float64(calls*b.N)/b.Elapsed().Seconds(), "calls/s")
}
