package e2e

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"shipgrade/cmd/internal/clitest"
)

// memoryCapMiB is what docs/operations.md promises of a server that refuses these inputs.
const memoryCapMiB = 768

// overLimit is a request that goes past one limit.
type overLimit struct {
	call   string // the method, and the path below the API's prefix
	body   io.Reader
	status int
	says   string
}

// repeated gives start and then unit, about so many MiB of it, without holding them.
func repeated(start, unit string, mib int) io.Reader {
	block := strings.Repeat(unit, 1<<20/len(unit))
	pieces := []io.Reader{strings.NewReader(start)}
	for range mib {
		pieces = append(pieces, strings.NewReader(block))
	}
	return io.MultiReader(pieces...)
}

const partOfAFile = "--B\r\nContent-Disposition: form-data; name=evidence; filename=big\r\n\r\n"

func uploadOf(call string, content io.Reader, says string) overLimit {
	const label = "--B\r\nContent-Disposition: form-data; name=%s\r\n\r\norders\r\n"
	labels := fmt.Sprintf(label+label, "service", "build")
	form := io.MultiReader(strings.NewReader(labels+partOfAFile), content, strings.NewReader("\r\n--B--\r\n"))
	return overLimit{"POST " + call, form, http.StatusUnprocessableEntity, says}
}

// gzipBomb is gzip data that expands to 1 GiB.
func gzipBomb(t *testing.T) io.Reader {
	member := func(text io.Reader) string {
		var packed strings.Builder
		packer := gzip.NewWriter(&packed)
		_, err := io.Copy(packer, text)
		clitest.Check(t, err)
		clitest.Check(t, packer.Close())
		return packed.String()
	}
	line := "<!--" + strings.Repeat("x", 1<<16) + "-->"
	return strings.NewReader(member(strings.NewReader("<testsuite>")) + strings.Repeat(member(repeated("", line, 1)), 1024))
}

func billionLaughs() io.Reader {
	text := "openapi: 3.0.3\nx0: &x0 [a, a, a, a]\n"
	for i := range 20 {
		text += fmt.Sprintf("x%d: &x%[1]d [*x%d, *x%[2]d, *x%[2]d, *x%[2]d]\n", i+1, i)
	}
	return strings.NewReader(text)
}

func overLimitRequests(t *testing.T) []overLimit {
	const invalid, findings = http.StatusUnprocessableEntity, `{"measurements": {"regression": {"findings": [`
	family := strings.Repeat("{},", 300_000) + "{}"
	day := `{"day": "2027-01-01", "log": "a", "calls": [` + family + "]}"
	return []overLimit{
		{"POST /reports", repeated(findings, "{},", 16), invalid, "at most 500,000 findings"},
		{"POST /reports", strings.NewReader(findings + family + `]}, "security": {"findings": [` + family), invalid, "at most 500,000 findings"},
		{"POST /reports", repeated(`{"notices": [`, `"",`, 20), invalid, "limit of 5,000,000 entries"},
		{"POST /reports", repeated(`{"build": "`, "x", 65), invalid, "build: a single value is larger than the limit of 64 MiB"},
		{"POST /rollouts", repeated(`{"scenarios": [`, "{},", 16), invalid, "scenarios.500000: a list is longer than the limit of 500,000"},
		{"POST /services/orders/production", strings.NewReader(`{"days": [` + day + "," + day + "]}"), invalid, "days.0.calls.0.method"},
		{"PUT /services/orders/spec", billionLaughs(), invalid, "limit of ten million values"},
		{"PUT /services/orders/spec", repeated("a: [", "a,", 8), invalid, "limit of three million"},
		{"PUT /services/orders/spec", repeated("", `{"a":`, 2), invalid, "limit of 500 levels"},
		{"PUT /configs/standard", billionLaughs(), invalid, "20,000 values"},
		{"PUT /configs/standard", repeated("a: [", "a: ,", 1), http.StatusRequestEntityTooLarge, "limit of 1.0 MiB"},
		uploadOf("/uploads", repeated("<testsuite ", `a="" `, 16), "limit of 10,000 attributes"),
		uploadOf("/uploads", repeated("<testsuite>", "<a>", 8), "limit of 200 levels"),
		uploadOf("/uploads", repeated("<testsuite>", "x", 65), "limit of 64 MiB"),
		uploadOf("/uploads", gzipBomb(t), "limit of 300 times"),
		uploadOf("/uploads", repeated(`{"log": {"entries": [{"request": {"headers": [`, "{},", 16), "limit of 1,000,000 values"),
		uploadOf("/uploads", repeated(`{"id": `, "[", 8), "limit of 200 levels"),
		uploadOf("/uploads", repeated("timeStamp,elapsed,label,responseCode,success\n", ",", 16), "limit of 2,000,000 delimiters"),
		uploadOf("/uploads", repeated("### REQUEST ###\n```\nGET http://a/ HTTP/1.1\n```", "\n", 16), "limit of 2,000,000 lines"),
		uploadOf("/uploads/rollout", repeated(`{"scenarios": [`, "{},", 16), "limit of 500,000"),
		uploadOf("/uploads/quality", repeated(`{"issues": [`, "{},", 16), "limit of 500,000"),
	}
}

func TestInputPastALimitIsRefusedUnderTheMemoryCap(t *testing.T) {
	database := filepath.Join(t.TempDir(), "test.db")
	token, server := clitest.AdminToken(t, database), launch(t, database)
	for _, e := range overLimitRequests(t) {
		method, path, _ := strings.Cut(e.call, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, server.url()+"/api/v1"+path, e.body)
		clitest.Check(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"multipart/form-data; boundary=B"}}
		reply, err := http.DefaultClient.Do(request)
		clitest.Check(t, err)
		problem, err := io.ReadAll(reply.Body)
		reply.Body.Close()
		clitest.Check(t, err)
		clitest.Equal(t, e.call+", "+e.says, reply.StatusCode, e.status)
		clitest.Contains(t, string(problem), e.says)
		if peak := server.peakMiB(); peak > memoryCapMiB {
			t.Fatalf("%s, %s: the server has taken %d MiB, over the cap of %d", e.call, e.says, peak, memoryCapMiB)
		}
	}
	t.Logf("the peak was %d MiB", server.peakMiB())
}

// peakMiB is the most memory that the process has held, or 0 where that is not known or, under the
// race detector, says nothing. Getrusage would count the memory of the parent too.
func (p *process) peakMiB() int {
	build, _ := debug.ReadBuildInfo()
	if runtime.GOOS != "linux" || slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return 0
	}
	_, line, _ := strings.Cut(clitest.Read(p.t, fmt.Sprintf("/proc/%d/status", p.command.Process.Pid)), "VmHWM:")
	var kib int
	_, err := fmt.Sscan(line, &kib)
	clitest.Check(p.t, err)
	return kib >> 10
}

func TestHeadersAreBounded(t *testing.T) {
	address, _ := start(t, "serve", "--db", filepath.Join(t.TempDir(), "test.db"))
	for size, want := range map[int]int{63 << 10: http.StatusOK, 80 << 10: http.StatusRequestHeaderFieldsTooLarge} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address+"/healthz", nil)
		clitest.Check(t, err)
		request.Header.Set("Cookie", strings.Repeat("x", size))
		reply, err := http.DefaultClient.Do(request)
		clitest.Check(t, err)
		reply.Body.Close()
		clitest.Equal(t, "status", reply.StatusCode, want)
	}
}
