package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/wire"
)

const (
	isolatedVariable = "TEST_ISOLATED"
	diskIsFull       = "disk is full"
)

// A disk is a folder in which a process's writes can be made to fail.
type disk struct {
	dir string
	// leave lets a process write about so many bytes more, and free lifts that limit.
	leave func(pid int, room int64)
	free  func(pid int)
}

// onEachDisk runs a test with a limit on the size of files, which anyone may set, and on a small
// file system that really fills, where the kernel lets a user mount one.
func onEachDisk(t *testing.T, test func(*testing.T, disk)) {
	t.Run("limit", func(t *testing.T) {
		if isolated(t, nil) {
			test(t, limitedDisk(t))
		}
	})
	t.Run("tmpfs", func(t *testing.T) {
		if isolated(t, &syscall.SysProcAttr{
			Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}) {
			test(t, smallDisk(t))
		}
	})
}

// isolated reports whether the test has a process to itself. If not, it runs the test in one.
func isolated(t *testing.T, attributes *syscall.SysProcAttr) bool {
	if os.Getenv(isolatedVariable) != "" {
		return true
	}
	self, err := os.Executable()
	clitest.Check(t, err)
	command := exec.CommandContext(t.Context(), self, "-test.v", "-test.run=^"+t.Name()+"$", fmt.Sprint("-crowd-seed=", *crowdSeed))
	command.Env, command.SysProcAttr = append(os.Environ(), isolatedVariable+"=1"), attributes
	output, err := command.CombinedOutput()
	switch {
	case attributes != nil && command.Process == nil, bytes.Contains(output, []byte("--- SKIP")):
		t.Skipf("no private mounts here: %v\n%s", err, output)
	case err != nil || !bytes.Contains(output, []byte("--- PASS: "+t.Name())):
		t.Fatalf("%v\n%s", err, output)
	}
	return false
}

func limitedDisk(t *testing.T) disk {
	var usual unix.Rlimit
	clitest.Check(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &usual))
	return disk{
		dir: t.TempDir(),
		leave: func(pid int, room int64) {
			clitest.Check(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: uint64(room), Max: usual.Max}, nil))
		},
		free: func(pid int) { clitest.Check(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &usual, nil)) },
	}
}

func smallDisk(t *testing.T) disk {
	dir := t.TempDir()
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "size=48m"); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { clitest.Check(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	ballast := filepath.Join(dir, "ballast")
	return disk{
		dir: dir,
		leave: func(_ int, room int64) {
			var space unix.Statfs_t
			clitest.Check(t, unix.Statfs(dir, &space))
			clitest.Check(t, os.WriteFile(ballast, make([]byte, int64(space.Bavail)*int64(space.Bsize)-room), 0o600)) //nolint:unconvert // not on every platform
		},
		free: func(int) { clitest.Check(t, os.Remove(ballast)) },
	}
}

func TestAFullDiskRefusesWritesLosesNothingAndRecovers(t *testing.T) {
	onEachDisk(t, func(t *testing.T, d disk) {
		database := filepath.Join(d.dir, "test.db")
		writers := newWriterPool(t, clitest.AdminToken(t, database))
		server := launch(t, database)
		for range 2 {
			writers.writeSome(server.url())
			d.leave(server.pid(), writers.random.Int64N(1<<20))
			for _, err := range writers.start(server.url())() {
				wantFull(t, err)
			}
			d.free(server.pid())
		}
		writers.writeSome(server.url())
		server.kill()
		kept, tables := writers.soFar(), openTables(t, database)
		kept.wantKept(t, database)
		clitest.Equal(t, "writes stored, with none that was refused", tables.count(`idempotency_keys`)+tables.count(`audit WHERE action <> 'token.create'`), writers.answers)
	})
}

// A transaction that outgrows SQLite's cache meets the full disk before its commit, and is rolled back
// there and then. Any statement that still followed would be committed on its own.
func TestAFullDiskHalfwayThroughAWriteLeavesNoneOfIt(t *testing.T) {
	onEachDisk(t, func(t *testing.T, d disk) {
		database := filepath.Join(d.dir, "test.db")
		ci := caller{token: clitest.AdminToken(t, database)}
		server := launch(t, database)
		ci.url = server.url()
		sendShard := func(number int, e grader.Evidence) (report.Report, error) {
			return callAPI[report.Report](ci, http.MethodPost, "/reports", "", wire.SubmitInput{
				Labels: grader.Labels{Service: "orders"}, ShardInput: wire.ShardInput{RunKey: "1", Shard: number, ShardCount: 2}, Evidence: e,
			})
		}
		large, empty := failing(strings.Repeat("long.", 90), 0, 4000), grader.Evidence{Measurements: &grader.Measurements{}}
		first, err := sendShard(1, large)
		clitest.Check(t, err)
		_, err = openTables(t, database).pool.Exec(`PRAGMA wal_checkpoint(TRUNCATE)`) // the log has no room of its own
		clitest.Check(t, err)
		d.leave(server.pid(), 128<<10)
		_, err = sendShard(2, empty)
		wantFull(t, err)
		d.free(server.pid())
		stored, err := callAPI[report.Report](ci, http.MethodGet, "/reports/"+first.ID, "", struct{}{})
		clitest.Check(t, err)
		clitest.Equal(t, "the verdict", stored.Readiness.Verdict, grader.StillGrading)
		clitest.Equal(t, "findings and grades", openTables(t, database).count(`findings`)+openTables(t, database).count(`grades`), 0)
		again, err := sendShard(2, empty)
		clitest.Check(t, err)
		clitest.Equal(t, "the report that the shard ends", again.ID, first.ID)
		clitest.Equal(t, "its findings", len(again.Measurements.Findings(grader.Regression)), 4000)
	})
}

func wantFull(t *testing.T, err error) {
	t.Helper()
	if refusedWith(err) != http.StatusInsufficientStorage {
		t.Errorf("got %v, want 507", err)
	}
}

func TestAFullDiskIsNamedEverywhereWhileReadsGoOn(t *testing.T) {
	onEachDisk(t, func(t *testing.T, d disk) {
		database := filepath.Join(d.dir, "test.db")
		t.Setenv("SHIPGRADE_TOKEN", clitest.AdminToken(t, database))
		server, admin := launch(t, database), newVisitor(t)
		t.Setenv("SHIPGRADE_SERVER", server.url())
		admin.joinAsAdmin(database, server.url())
		report := submit(t, readyFile, "--build", "v1", "--json").Want(exitReady).Report()
		create := func() loadedPage { return admin.post(server.url()+"/configs", url.Values{"name": {"strict"}}) }

		d.leave(server.pid(), 0)
		submit(t, readyFile, "--retry-for", "0s").Refused("507", diskIsFull)
		for _, page := range []loadedPage{create(), admin.uploadFile(server.url(), readyFile)} {
			clitest.Equal(t, "the page's status", page.status, http.StatusInsufficientStorage)
			clitest.Contains(t, page.Find("main").Text(), diskIsFull)
		}
		clitest.Equal(t, "what was typed", create().Find("#f-name").AttrOr("value", ""), "strict")
		clitest.Equal(t, "files left by the upload", names(t, database+".uploads"), nil)
		clitest.Equal(t, "the verdict's page", admin.get(report.URL).verdict(), "Ready")
		gate(t).Want(exitReady)

		d.free(server.pid())
		clitest.Equal(t, "the form's status with room", create().status, http.StatusOK)
		clitest.Equal(t, "the upload with room", admin.uploadFile(server.url(), readyFile).verdict(), "Ready")
		submit(t, readyFile).Want(exitReady)
		server.kill()
		clitest.Equal(t, "reports", openTables(t, database).count(`reports`), 3)
		clitest.Contains(t, server.stderr.String(), "request failed")
	})
}

func (v *visitor) uploadFile(server, path string) loadedPage {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	clitest.Check(v.t, form.WriteField("service", "orders"))
	file, err := form.CreateFormFile("evidence", filepath.Base(path))
	clitest.Check(v.t, err)
	_, err = io.WriteString(file, clitest.Read(v.t, path))
	clitest.Check(v.t, errors.Join(err, form.Close()))
	r, err := http.NewRequest(http.MethodPost, server+"/reports/new", &body)
	clitest.Check(v.t, err)
	r.Header.Set("Content-Type", form.FormDataContentType())
	return v.do(r)
}

func TestABackupToAFullDiskLeavesNothing(t *testing.T) {
	onEachDisk(t, func(t *testing.T, d disk) {
		database, out := filepath.Join(t.TempDir(), "test.db"), filepath.Join(d.dir, "backup.db")
		openBackend(t, database).sendRate("unit", 4)
		d.leave(os.Getpid(), 64<<10)
		failed := clitest.Run(t, "backup", "--db", database, "--out", out)
		d.free(os.Getpid())
		failed.Refused("disk")
		clitest.Equal(t, "files left", names(t, d.dir), nil)
		clitest.Run(t, "backup", "--db", database, "--out", out).Want(0)
		clitest.Equal(t, "reports in the backup", len(openBackend(t, out).stored()), 1)
	})
}

func (p *process) pid() int { return p.command.Process.Pid }

func (l loadedPage) verdict() string { return strings.TrimSpace(l.Find("#verdict-word").Text()) }
