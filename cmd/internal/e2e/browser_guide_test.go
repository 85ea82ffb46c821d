//go:build browser

package e2e

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"go.yaml.in/yaml/v3"

	"shipgrade/cmd/internal/clitest"
)

var newPictures = flag.Bool("new-pictures", false, "take the guide's pictures again")

// A terminal is one bash, which keeps its variables and its folder from line to line.
type terminal struct {
	t   *testing.T
	in  io.Writer
	out *bufio.Scanner
	// printed is the output of the last line.
	printed string
}

// openTerminal starts in a folder that stands for a clone after make has run.
func openTerminal(t *testing.T, clone string) *terminal {
	self, err := os.Executable()
	clitest.Check(t, err)
	commands, err := filepath.Abs("..")
	clitest.Check(t, err)
	clitest.Check(t, os.Mkdir(filepath.Join(clone, "bin"), 0o700))
	clitest.Check(t, os.Symlink(self, filepath.Join(clone, "bin/shipgrade")))
	clitest.Check(t, os.Symlink(commands, filepath.Join(clone, "cmd")))
	gitConfig := clitest.Write(t, clone, "gitconfig", "[user]\nname = Reader\nemail = reader@example.com\n")
	bash := exec.CommandContext(t.Context(), "bash")
	bash.Dir, bash.Env = clone, append(os.Environ(), "TMPDIR="+t.TempDir(), "GIT_CONFIG_GLOBAL="+gitConfig)
	in, err := bash.StdinPipe()
	clitest.Check(t, err)
	out, err := bash.StdoutPipe()
	clitest.Check(t, err)
	clitest.Check(t, bash.Start())
	t.Cleanup(func() { _ = bash.Wait() }) // it ends by being killed
	return &terminal{t: t, in: in, out: bufio.NewScanner(out)}
}

// enter runs a line, which must give the verdict that its comment names, or else succeed.
func (s *terminal) enter(line string) {
	command, verdict, _ := strings.Cut(strings.TrimSpace(line), "  # ")
	_, err := fmt.Fprintf(s.in, "{ %s; } </dev/null 2>&1; echo \"exit code $?\"\n", command)
	clitest.Check(s.t, err)
	for s.printed = "\n"; s.out.Scan() && !strings.HasPrefix(s.out.Text(), "exit code "); {
		s.printed += s.out.Text() + "\n"
	}
	if s.out.Text() != fmt.Sprint("exit code ", map[string]int{"Not ready": exitNotReady}[verdict]) || !strings.Contains(s.printed, "\n"+verdict) {
		s.t.Fatalf("%s%s%s", line, s.printed, s.out.Text())
	}
}

// picture keeps what the window shows as one of the guide's, with -new-pictures.
func (b *tab) picture(name string, height int64) {
	if *newPictures {
		b.do("size the window", chromedp.EmulateViewport(desktopWidth, height))
		clitest.Check(b.t, os.WriteFile("../../docs/"+name, perform(b, "take "+name, chromedp.CaptureScreenshot()), 0o644))
	}
}

// The guide's commands are run as they stand, and each picture stands for the clicks that it shows.
func TestBrowserFollowsTheGuide(t *testing.T) {
	clone := t.TempDir()
	server := launch(t, filepath.Join(clone, "shipgrade.db")) // what make run does, on a free port
	shell, b := openTerminal(t, clone), newTab(t, server.url())
	b.load("open the one-time link", http.StatusOK, chromedp.Navigate(strings.TrimSpace(server.setupLink())))
	b.signIn()
	clicks := map[string]func(picture string){
		"guide-report.png": func(picture string) {
			b.open(regexp.MustCompile(`/reports/\w+`).FindString(shell.printed))
			b.awaitText("#verdict-word", "Not ready")
			b.picture(picture, 750)
		},
		"guide-accept.png": func(picture string) {
			b.follow("#path .finding a.button")
			b.typeIn("reason", "Shipping is now free only above 50.00. The test follows next week.")
			b.awaitText("#next-verdict", "would be Ready")
			b.picture(picture, 770)
			b.follow("#confirm button.primary")
		},
		"guide-config.png": func(picture string) {
			b.follow(`header a[href="/configs"]`)
			b.follow(`main a[href="/configs/default"]`)
			b.do("let it block", chromedp.Focus(chromedp.CSS(named("readiness.families.code_coverage.role"))), chromedp.KeyEvent("B"))
			b.awaitText("#preview-headline", "2 of 3 would turn Not ready")
			b.picture(picture, 620)
			b.follow(`button[value="save"]`)
			b.awaitText(".notice", "Saved as version 2")
		},
	}
	guide := strings.NewReplacer("http://127.0.0.1:8080", server.url(), "https://shipgrade.example.com", server.url(), "make run\n", "",
		"${{ github.sha }}", "3").Replace(clitest.Read(t, "../../docs/guide.md"))
	for _, step := range regexp.MustCompile(codeBlock.String()+`|\(([\w-]+\.png)\)`).FindAllStringSubmatch(guide, -1) {
		switch language, code, picture := step[1], step[2], step[3]; language {
		case "sh":
			for line := range strings.Lines(code) {
				shell.enter(line)
			}
		case "text":
			clitest.Contains(t, shell.printed, code)
		case "yaml":
			var workflow recipe
			clitest.Check(t, yaml.Unmarshal([]byte(code), &workflow))
			for name, value := range workflow.Env {
				shell.enter("export " + name + "=" + value)
			}
			shell.enter(workflow.Jobs.Unit.Steps[1].Run + "  # Not ready")
		default:
			clicks[picture](picture)
			delete(clicks, picture)
		}
	}
	clitest.Equal(t, "clicks that the guide no longer shows", len(clicks), 0)
}
