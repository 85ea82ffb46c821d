//go:build packages

package e2e

import (
	"bufio"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"shipgrade/cmd/internal/clitest"
)

const checkout = "../.."

func runIn(t *testing.T, dir string, command ...string) string {
	t.Helper()
	program := exec.CommandContext(t.Context(), command[0], command[1:]...)
	program.Dir = dir
	output, err := program.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", command, err, output)
	}
	return string(output)
}

// wantWorksAlone runs grade and demo in a folder that holds nothing but one file of evidence.
func wantWorksAlone(t *testing.T, program string) {
	dir := t.TempDir()
	clitest.Write(t, dir, "results.xml", clitest.Read(t, readyFile))
	clitest.Contains(t, runIn(t, dir, program, "grade", "results.xml"), "Ready\n")

	demo := exec.CommandContext(t.Context(), program, "demo", "--listen", "127.0.0.1:0")
	demo.Dir, demo.Env = dir, []string{"TMPDIR=" + t.TempDir()}
	stdout, err := demo.StdoutPipe()
	clitest.Check(t, err)
	clitest.Check(t, demo.Start())
	defer func() {
		clitest.Check(t, demo.Process.Signal(os.Interrupt))
		clitest.Check(t, demo.Wait())
	}()
	address, err := bufio.NewReader(stdout).ReadString('\n')
	clitest.Check(t, err)
	address = strings.TrimSpace(address)
	_, home := visit(t, address, nil)
	clitest.Contains(t, home.Find("#services").Text(), "orders")
	for _, path := range []string{home.Find("link[rel=stylesheet]").AttrOr("href", "/none"), home.Find("script").AttrOr("src", "/none"), "/api/v1/openapi.yaml"} {
		status, _ := visit(t, address+path, nil)
		clitest.Equal(t, "status of "+path, status, http.StatusOK)
	}
}

func TestPackagedArchiveWorksWhereItIsUnpacked(t *testing.T) {
	dist, elsewhere := t.TempDir(), t.TempDir()
	runIn(t, checkout, "make", "dist", "DIST="+dist, "VERSION=v0.0.1", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	name := "shipgrade_v0.0.1_" + runtime.GOOS + "_" + runtime.GOARCH
	archive := filepath.Join(dist, name+".tar.gz")
	clitest.Equal(t, "checksums", clitest.Read(t, filepath.Join(dist, "SHA256SUMS")), fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256([]byte(clitest.Read(t, archive))), name))

	runIn(t, elsewhere, "tar", "-xzf", archive)
	program := filepath.Join(elsewhere, name, "shipgrade")
	built, err := buildinfo.ReadFile(program)
	clitest.Check(t, err)
	clitest.Contains(t, built.String(), "CGO_ENABLED=0", "-trimpath=true")
	clitest.Equal(t, "version", runIn(t, elsewhere, program, "--version"), "shipgrade v0.0.1\n")
	wantWorksAlone(t, program)
}

func TestPackageInstalledFromAFreshCloneWorksWithoutIt(t *testing.T) {
	clone, bin := t.TempDir(), t.TempDir()
	runIn(t, checkout, "git", "clone", "--quiet", ".", clone)
	t.Setenv("GOBIN", bin)
	runIn(t, clone, "go", "install", "./cmd/shipgrade")
	clitest.Check(t, os.RemoveAll(clone))
	wantWorksAlone(t, filepath.Join(bin, "shipgrade"))
}
