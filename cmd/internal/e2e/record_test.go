package e2e

import (
	"bufio"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"

	"shipgrade/cmd/internal/clitest"
)

// startRecorder returns the process, and the URLs that it announced, of which its own is the last.
func startRecorder(t *testing.T, args ...string) (process *exec.Cmd, urls []string) {
	t.Helper()
	process = asProgram(t, append([]string{"record"}, args...)...)
	output, err := process.StdoutPipe()
	clitest.Check(t, err)
	process.Stderr = process.Stdout
	clitest.Check(t, process.Start())
	var said string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		said += lines.Text() + "\n"
		if strings.HasPrefix(lines.Text(), "http") {
			return process, regexp.MustCompile(`http://[\d.:]+\d`).FindAllString(said, -1)
		}
	}
	t.Fatalf("the recorder did not start: %s", said)
	return nil, nil
}

func answersWhole(url string) bool {
	response, err := http.Get(url)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err == nil && response.StatusCode == http.StatusOK
}

func recordedURLs(t *testing.T, path string) (urls []string) {
	t.Helper()
	var har struct {
		Log struct {
			Entries []struct{ Request struct{ URL string } }
		}
	}
	clitest.Check(t, json.Unmarshal([]byte(clitest.Read(t, path)), &har, json.MatchCaseInsensitiveNames(true)))
	for _, entry := range har.Log.Entries {
		urls = append(urls, entry.Request.URL)
	}
	return urls
}

func TestAKilledRecorderLeavesEveryFinishedCall(t *testing.T) {
	upstream := clitest.Serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strings.Repeat("many pages ", 10_000)) })
	path := filepath.Join(t.TempDir(), "calls.har")
	for round := range 3 {
		process, urls := startRecorder(t, "--upstream", upstream, "--listen", "0", "--out", path, "--force")
		var finished atomic.Int64
		var callers sync.WaitGroup
		for range 4 {
			callers.Go(func() {
				defer process.Process.Kill() //nolint:errcheck // the first to be done kills it under the others
				for answersWhole(urls[len(urls)-1]) {
					if finished.Add(1) >= int64(20+round) {
						return
					}
				}
			})
		}
		callers.Wait()
		clitest.Contains(t, fmt.Sprint(process.Wait()), "killed")
		if got := len(recordedURLs(t, path)); got < max(20, int(finished.Load())) {
			t.Fatalf("the file has %d calls of %d that finished", got, finished.Load())
		}
	}
	clitest.Run(t, "grade", path).Want(exitReady)
}

func TestADependencyMayBeHTTPS(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("SSL_CERT_FILE is not heeded here")
	}
	dependency := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer dependency.Close()
	dir := t.TempDir()
	t.Setenv("SSL_CERT_FILE", clitest.Write(t, dir, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: dependency.Certificate().Raw}))))
	path := filepath.Join(dir, "calls.har")
	process, urls := startRecorder(t, "--upstream", dependency.URL, "--listen", "0", "--out", path, "--dependency", "pay=0:"+dependency.URL)
	clitest.Equal(t, "answered", answersWhole(urls[0]+"/rates?api_key=abc"), true)
	clitest.Check(t, process.Process.Signal(os.Interrupt))
	clitest.Check(t, process.Wait())
	clitest.Equal(t, "recorded", recordedURLs(t, path), []string{dependency.URL + "/rates?api_key={{secret:API_KEY}}"})
}

func TestRecordRefusesBadInputAndKeepsTheFile(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	clitest.Check(t, err)
	defer taken.Close()
	path, own := clitest.Write(t, t.TempDir(), "calls.har", "precious"), "http://"+taken.Addr().String()
	record := func(args ...string) clitest.Result {
		return clitest.Run(t, append([]string{"record", "--upstream", own, "--listen", "0", "--out", path}, args...)...)
	}
	record().Refused("calls.har exists", "--force")
	record("--force", "--listen", taken.Addr().String()).Refused("--listen")
	record("--out", filepath.Dir(path), "--force").Refused("--out", "not a regular file")
	record("--upstream", taken.Addr().String()).Refused("--upstream must be an address")
	record("--dependency", "pay").Refused("NAME=PORT:URL")
	record("--dependency", "pay=0").Refused("--dependency pay", "URL")
	record("--dependency", "pay=0:"+own+"/v1").Refused("must have no path")
	record("--proxy", ":0").Refused("open proxy", "--allow-host")
	record("--proxy", "0", "--allow-host", "*").Refused("--allow-host must be a host")
	record("--tunnel", "127.0.0.1").Refused("--proxy")
	clitest.Equal(t, "the file", clitest.Read(t, path), "precious")
}
