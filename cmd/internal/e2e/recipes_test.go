package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/web/app"
)

// A recipe is a GitHub workflow or a GitLab pipeline.
type recipe struct {
	Env, Variables map[string]string
	Jobs           recipeJobs
	GitLab         recipeJobs `yaml:",inline"`
}

type recipeJobs struct{ Unit, E2E, Gate recipeJob }

type recipeJob struct {
	Steps []struct {
		If, Run string
		Env     map[string]string
	}
	Strategy struct{ Matrix struct{ Shard []string } }
	Script   []string
	Parallel int
}

func blocksOfCIPage(t *testing.T, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(clitest.Read(t, "../../docs/ci.md"), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// A runner runs scripts in bash, with this test binary as shipgrade.
type runner struct {
	t        *testing.T
	bin, dir string
	// crashes makes make fail after it has left passing results.
	crashes bool
}

func newRunner(t *testing.T) runner {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the recipes need bash")
	}
	self, err := os.Executable()
	clitest.Check(t, err)
	r := runner{t: t, bin: t.TempDir(), dir: t.TempDir()}
	clitest.Check(t, os.Symlink(self, filepath.Join(r.bin, "shipgrade")))
	return r
}

// passes runs a script in which make leaves the given results, if any, and fails unless they pass.
func (r runner) passes(script, results string, env ...string) bool {
	clitest.Check(r.t, os.RemoveAll(filepath.Join(r.dir, "results")))
	if results != "" {
		clitest.Write(r.t, r.dir, "results/unit.xml", clitest.Read(r.t, results))
	}
	bash, err := exec.LookPath("bash")
	clitest.Check(r.t, err)
	code := map[bool]int{true: 0, false: 2}[results == readyFile && !r.crashes]
	clitest.Check(r.t, os.WriteFile(filepath.Join(r.bin, "make"), fmt.Appendf(nil, "#!%s\nexit %d\n", bash, code), 0o700))
	command := exec.CommandContext(r.t.Context(), bash, "-e", "-c", script)
	command.Dir, command.Env = r.dir, append([]string{"PATH=" + r.bin}, env...)
	output, err := command.CombinedOutput()
	r.t.Logf("%s\n%s", script, output)
	return err == nil
}

// pipeline runs a recipe on a commit, with the given results in its first leg and passing ones in the others.
func (r runner) pipeline(c *recipe, server, commit, results string) bool {
	jobs, variables := c.GitLab, c.Variables
	env := []string{"GITLAB_CI=true", "CI_COMMIT_BRANCH=main", "CI_COMMIT_SHA=" + commit, "CI_PIPELINE_ID=" + commit, "SHIPGRADE_TOKEN=" + os.Getenv("SHIPGRADE_TOKEN")}
	if c.Env != nil {
		jobs, variables = c.Jobs, c.Env
		env = []string{"GITHUB_ACTIONS=true", "GITHUB_REF=refs/heads/main", "GITHUB_SHA=" + commit, "GITHUB_RUN_ID=" + commit, "GITHUB_STEP_SUMMARY=summary.md"}
	}
	run := func(name string, job recipeJob, leg int, results string) bool {
		script, shard := "", ""
		for name, value := range variables {
			script += fmt.Sprintf("export %s=%q\n", name, value)
		}
		for _, step := range job.Steps {
			for name, value := range step.Env {
				script += fmt.Sprintf("export %s=%q\n", name, value)
			}
			if step.If == "" { // the others run after a job has failed
				script += step.Run + "\n"
			}
		}
		if shards := job.Strategy.Matrix.Shard; len(shards) > 0 {
			shard = shards[leg-1]
		}
		script = strings.NewReplacer("https://shipgrade.example.com", server, "${{ github.sha }}", commit, "${{ matrix.shard }}", shard,
			"${{ secrets.SHIPGRADE_TOKEN }}", os.Getenv("SHIPGRADE_TOKEN"), "${{ github.token }}", "", "--wait 5m", "--wait 1ms").Replace(script + strings.Join(job.Script, "\n"))
		return r.passes(script, results, append(env, fmt.Sprint("CI_NODE_INDEX=", leg), fmt.Sprint("CI_NODE_TOTAL=", job.Parallel), "GITHUB_JOB="+name, "CI_JOB_NAME="+name)...)
	}
	for leg := 1; leg <= max(1, jobs.Unit.Parallel, len(jobs.Unit.Strategy.Matrix.Shard)); leg++ {
		clitest.Equal(r.t, "unit passed", run("unit", jobs.Unit, leg, results), true)
		results = readyFile
	}
	clitest.Equal(r.t, "e2e passed", run("e2e", jobs.E2E, 1, readyFile), true)
	return run("gate", jobs.Gate, 0, "")
}

func TestEachRecipePassesOnlyAReadyBuild(t *testing.T) {
	blocks := blocksOfCIPage(t, "yaml")
	clitest.Equal(t, "recipes", len(blocks), 4)
	for i, block := range blocks {
		t.Run(strconv.Itoa(i+1), func(t *testing.T) {
			var c recipe
			clitest.Check(t, yaml.Unmarshal([]byte(blocks[i%2]), &c)) // the last two each replace a job of one of the first two
			clitest.Check(t, yaml.Unmarshal([]byte(block), &c))
			b, r := newBackend(t, nil), newRunner(t)
			clitest.Equal(t, "with no results", r.pipeline(&c, b.url, "c1", ""), false)
			clitest.Equal(t, "with a failed test", r.pipeline(&c, b.url, "c2", failedFile), false)
			crashing := r
			crashing.crashes = true
			clitest.Equal(t, "with a crash after passing tests", crashing.pipeline(&c, b.url, "c4", readyFile), false)
			clitest.Equal(t, "with passing tests", r.pipeline(&c, b.url, "c3", readyFile), true)
			last := b.stored()[0]
			clitest.Equal(t, "labels", []string{last.Service, last.Build, last.Branch, last.Commit}, []string{"orders", "c3", "main", "c3"})
		})
	}
}

func TestTheShellRecipesRun(t *testing.T) {
	b, r := newBackend(t, nil), newRunner(t)
	b.useToken(app.Member)
	for _, block := range blocksOfCIPage(t, "sh") {
		script := strings.ReplaceAll(block, "https://shipgrade.example.com", b.url)
		clitest.Equal(t, block, r.passes(script, readyFile, "SHIPGRADE_TOKEN="+os.Getenv("SHIPGRADE_TOKEN")), true)
	}
}
