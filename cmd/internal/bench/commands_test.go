package bench

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"shipgrade/cmd/internal/cli"
	"shipgrade/cmd/internal/clitest"
	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/grader"
	"shipgrade/grader/formats"
	"shipgrade/grader/wording"
	"shipgrade/web/benchdata"
)

// A history is a database of reports, with a server on it that the environment names.
type history struct {
	meter
	database string
	server   *benchServer
	cookie   string
}

// commandsOnHistory holds the benchmark of each command that needs a server or a database.
var commandsOnHistory = map[string]func(*testing.B, *history){
	"submit": func(b *testing.B, h *history) {
		for _, cases := range []int{200, 100_000} {
			b.Run(strconv.Itoa(cases), func(b *testing.B) {
				s := newSample(b, cases, (*sample).junit)
				reportCost(b, func() cost { return h.submitAndBrowse(b, s) })
			})
		}
	},
	"production": func(b *testing.B, h *history) {
		for _, lines := range []int{accessLogs.small, accessLogs.large} {
			b.Run(strconv.Itoa(lines), func(b *testing.B) {
				log := newSample(b, lines, (*sample).accessLog).files[0].path
				h.repeat(b, "counts of "+wording.Plural(lines, "request"), func() []string { return []string{"production", log, "--service", "logged"} })
			})
		}
	},
	"gate": func(b *testing.B, h *history) {
		reportCost(b, func() cost {
			r, c := h.run(b, "gate", "--service", benchdata.Service, "--build", benchdata.Build)
			clitest.Contains(b, r.Stdout, benchdata.Service+" "+benchdata.Build+": ", "Readiness of the job", "Quality of the job", "Rollout of the job")
			return c
		})
	},
	"verify": func(b *testing.B, h *history) {
		bundle := filepath.Join(b.TempDir(), "bundle.json")
		clitest.Run(b, "gate", "--service", benchdata.Service, "--build", benchdata.Build, "--bundle", bundle)
		h.repeat(b, `"agrees": true`, func() []string { return []string{"verify", bundle, "--json"} })
	},
	"config get": func(b *testing.B, h *history) {
		clitest.Run(b, "config", "put", "got", goalConfig(b, 321)).Want(0)
		h.repeat(b, "p99: 321", func() []string { return []string{"config", "get", "got"} })
	},
	"config put": func(b *testing.B, h *history) {
		name, goal := db.NewID(), 400
		h.repeat(b, "Saved "+name, func() []string {
			goal++
			return []string{"config", "put", name, goalConfig(b, goal)}
		})
	},
	"backup": func(b *testing.B, h *history) {
		out := filepath.Join(b.TempDir(), "backup.db")
		reportCost(b, func() cost {
			r, c := h.run(b, "backup", "--out", out)
			r.Want(0)
			clitest.Equal(b, "reports", countReports(b, out), countReports(b, h.database))
			clitest.Check(b, os.Remove(out))
			return c
		})
	},
	"copy": func(b *testing.B, h *history) {
		if os.Getenv("TEST_POSTGRES_URL") == "" {
			skipBecause(b, "TEST_POSTGRES_URL is not set")
		}
		from := filepath.Join(b.TempDir(), "backup.db") // a file that a server has open is refused
		clitest.Run(b, "backup", "--out", from).Want(0)
		reportCost(b, func() cost {
			to := dbtest.Postgres(b)
			r, c := h.run(b, "copy", "--db", from, "--to", to)
			r.Want(0)
			clitest.Equal(b, "reports", countReports(b, to), countReports(b, h.database))
			return c
		})
	},
	"token create": func(b *testing.B, h *history) {
		h.repeat(b, "sg_", func() []string { return []string{"token", "create", "--name", db.NewID(), "--role", "submitter"} })
	},
	"token list": func(b *testing.B, h *history) {
		h.repeat(b, "admin", func() []string { return []string{"token", "list"} })
	},
	"token revoke": func(b *testing.B, h *history) {
		h.repeat(b, "Revoked", func() []string {
			name := "named-" + db.NewID()
			clitest.Run(b, "token", "create", "--name", name, "--role", "viewer").Want(0)
			before, _, _ := strings.Cut(clitest.Run(b, "token", "list").Want(0).Stdout, name)
			words := strings.Fields(before)
			return []string{"token", "revoke", words[len(words)-1]}
		})
	},
	"user add": func(b *testing.B, h *history) {
		h.repeat(b, "This link works once", func() []string { return []string{"user", "add", db.NewID(), "--role", "member"} })
	},
	"user list": func(b *testing.B, h *history) {
		h.repeat(b, newUser(b), func() []string { return []string{"user", "list"} })
	},
	"user reset": func(b *testing.B, h *history) {
		h.repeat(b, "This link works once", func() []string { return []string{"user", "reset", newUser(b)} })
	},
	"user role": func(b *testing.B, h *history) {
		h.repeat(b, ": viewer", func() []string { return []string{"user", "role", newUser(b), "--role", "viewer"} })
	},
	"user disable": func(b *testing.B, h *history) {
		h.repeat(b, "disabled", func() []string { return []string{"user", "disable", newUser(b)} })
	},
	"user enable": func(b *testing.B, h *history) {
		h.repeat(b, ": member, expired", func() []string {
			name := newUser(b)
			clitest.Run(b, "user", "disable", name).Want(0)
			return []string{"user", "enable", name}
		})
	},
}

// BenchmarkCommand runs the commands that need a server or a database, at each length of history.
func BenchmarkCommand(b *testing.B) {
	m := newMeter(b)
	for _, reports := range []int{benchdata.Small, benchdata.Large} {
		b.Run(strconv.Itoa(reports), func(b *testing.B) {
			h := m.serve(b, benchdata.Database(b, reports))
			for _, name := range slices.Sorted(maps.Keys(commandsOnHistory)) {
				b.Run(benchName(name), func(b *testing.B) { commandsOnHistory[name](b, h) })
			}
		})
	}
}

func (m meter) serve(b *testing.B, database string) *history {
	h := &history{meter: m, database: database, server: serveBuilt(b, m.binary, database)}
	h.cookie = h.server.signIn(database)
	b.Setenv("SHIPGRADE_DB", database)
	b.Setenv("SHIPGRADE_SERVER", h.server.url)
	b.Setenv("SHIPGRADE_TOKEN", clitest.AdminToken(b, database))
	return h
}

// repeat times a command that must succeed and say something. Next readies its arguments, untimed.
func (m meter) repeat(b *testing.B, says string, next func() []string) {
	reportCost(b, func() cost {
		r, c := m.run(b, next()...)
		r.Says(says)
		return c
	})
}

// submitAndBrowse takes JUnit XML from its file to a loaded Readiness page. The memory is the peaks
// of the command and the server together; the processor time is the command's.
func (h *history) submitAndBrowse(b *testing.B, s *sample) cost {
	service := "tested-" + strconv.Itoa(s.size)
	r, c := h.run(b, "submit", s.files[0].path, "--service", service)
	address := strings.TrimSpace(r.Stdout[max(0, strings.LastIndex(r.Stdout, h.server.url)):])
	request := h.server.request("GET "+strings.TrimPrefix(address, h.server.url), "", h.cookie)
	began := time.Now()
	page := h.server.body(request)
	c.wall, c.peakMiB = c.wall+time.Since(began), c.peakMiB+h.server.peakMiB()
	clitest.Contains(b, string(page), "verdict-word", "Regression")
	stored := h.server.body(h.server.request("GET /api/v1/reports/"+path.Base(address), "", "Authorization: Bearer "+os.Getenv("SHIPGRADE_TOKEN")))
	cases, failed := rateOf(grader.Regression)(clitest.Result{T: b, Stdout: string(stored)})
	clitest.Equal(b, "the stored cases, and those that failed", []int64{cases, failed}, []int64{int64(s.size), s.faults})
	listed := h.server.body(h.server.request("GET /services/"+service+"/tests", "", h.cookie))
	clitest.Contains(b, string(listed), "All ("+wording.Commas(int64(s.size))+")", "Failing on main ("+wording.Commas(s.faults)+")")
	return c
}

func goalConfig(b *testing.B, millis int) string {
	return clitest.Write(b, b.TempDir(), "config.yaml", fmt.Sprintf("readiness: {latency_goal_ms: {p99: %d}}", millis))
}

func newUser(b *testing.B) (name string) {
	name = db.NewID()
	clitest.Run(b, "user", "add", name, "--role", "member").Want(0)
	return name
}

func countReports(b *testing.B, database string) (count int) {
	pool := dbtest.SQL(b, database)
	defer pool.Close()
	clitest.Check(b, pool.QueryRowContext(b.Context(), `SELECT count(*) FROM reports`).Scan(&count))
	return count
}

// BenchmarkVersion is what every command pays to start.
func BenchmarkVersion(b *testing.B) {
	newMeter(b).repeat(b, "shipgrade ", func() []string { return []string{"--version"} })
}

// BenchmarkDemo lasts from the start until Home has loaded.
func BenchmarkDemo(b *testing.B) {
	m := newMeter(b)
	reportCost(b, func() cost {
		began := time.Now()
		p := m.start(b, m.binary, "demo", "--listen", "127.0.0.1:0")
		s := &benchServer{b: b, url: p.url()}
		clitest.Contains(b, string(s.body(s.request("GET /", ""))), "/services/orders")
		wall := time.Since(began)
		r, c := p.stop()
		r.Want(0)
		c.wall = wall
		return c
	})
}

func TestEveryCommandHasABenchmark(t *testing.T) {
	own := map[string]func(*testing.B){
		"serve": BenchmarkStart, "demo": BenchmarkDemo, "record": BenchmarkRecord, "replay": BenchmarkReplay, "mock": BenchmarkMockDatabase,
	}
	for _, command := range kong.Must(&cli.Commands{}).Model.Leaves(false) {
		name := command.Path()
		if own[name] == nil && commandsOnHistory[name] == nil && !slices.ContainsFunc(workloads, func(w workload) bool { return w.command == name }) {
			t.Errorf("the command %q has no benchmark", name)
		}
	}
}

func TestEveryKindOfEvidenceHasASampleThatGradesAsPlanted(t *testing.T) {
	for _, kind := range formats.Kinds() {
		if !slices.ContainsFunc(workloads, func(w workload) bool { return strings.HasPrefix(w.name, kind.Name) }) {
			t.Errorf("%s has no benchmark", kind.Name)
		}
	}
	for _, w := range workloads {
		t.Run(w.command+" "+w.name, func(t *testing.T) {
			s := newSample(t, w.small, w.write)
			t.Chdir(s.dir) // out of this repository, which the coverage reports are not of
			w.verify(clitest.Run(t, w.args(s)...), s)
		})
	}
}
