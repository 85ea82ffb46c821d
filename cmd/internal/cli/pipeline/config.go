package pipeline

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/dustin/go-humanize"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/client"
	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
	"shipgrade/web/wire"
)

type configCommand struct {
	Get configGetCommand `cmd:"" help:"Print a test config, as YAML unless --json is given."`
	Put configPutCommand `cmd:"" help:"Save a file as a test config's next version, unless nothing changed."`
}

type configGetCommand struct {
	Name string `arg:"" help:"The test config, such as default."`
	serverFlags
	JSON bool `help:"Print JSON."`
}

func (g *configGetCommand) Run(c *console.Console) error {
	if problems := fields.Check(wire.ConfigLabels{Name: g.Name}); problems != nil {
		return problems
	}
	server, err := g.connect(c)
	if err != nil {
		return err
	}
	stored, err := server.Config(c.Ctx, g.Name)
	if err != nil {
		return err
	}
	encode := fields.EncodeYAML[config.Config]
	if g.JSON {
		encode = fields.EncodeJSON[config.Config]
	}
	text, err := encode(stored.Config)
	if err == nil {
		_, err = io.WriteString(c.Stdout, text)
	}
	return err
}

type configPutCommand struct {
	Name string `arg:"" help:"The test config. A new name creates it."`
	File string `arg:"" help:"The whole config, in JSON or YAML."`
	serverFlags
	Note string `help:"Why it changed, for the config's history."`
}

func (p *configPutCommand) Run(c *console.Console) error {
	if problems := fields.Check(wire.ConfigLabels{Name: p.Name, Note: p.Note}); problems != nil {
		return problems
	}
	if p.File == "" {
		return errors.New("the argument that should name the config's file is empty")
	}
	cfg, err := readConfig(p.File)
	if err != nil {
		return err
	}
	server, err := p.connect(c)
	if err != nil {
		return err
	}
	before, err := server.Config(c.Ctx, p.Name)
	switch {
	case client.Refused(err, http.StatusNotFound):
		before = &wire.Config{ConfigRef: grader.ConfigRef{Name: p.Name}}
	case err != nil:
		return err
	case sameConfig(&before.Config, &cfg):
		_, err = fmt.Fprintf(c.Stdout, "%s is unchanged, at version %d.\n", p.Name, before.Version)
		return err
	}
	saved, err := p.save(c, server, before.ConfigRef, &cfg)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("Saved %s as version %d.\n", p.Name, saved.Version)
	for _, change := range config.Changes(&before.Config, &cfg) {
		text += strings.TrimRight("  "+wording.CleanName(change.String()), " ") + "\n"
	}
	_, err = io.WriteString(c.Stdout, text)
	return err
}

// save takes it as success when the version that got in first is this very config: that of a
// parallel job, or its own, when an answer was lost.
func (p *configPutCommand) save(c *console.Console, server *client.Client, base grader.ConfigRef, config *config.Config) (*wire.Config, error) {
	saved, err := server.SaveConfig(c.Ctx, base, config, p.Note)
	if client.Refused(err, http.StatusConflict) {
		if now, again := server.Config(c.Ctx, p.Name); again == nil && sameConfig(&now.Config, config) {
			return now, nil
		}
	}
	return saved, err
}

// sameConfig compares keys and values, whatever their order and format. Writing out a default is
// a change: it pins the value.
func sameConfig(a, b *config.Config) bool {
	first, err := fields.EncodeJSON(a)
	second, other := fields.EncodeJSON(b)
	return err == nil && other == nil && first == second
}

// readConfig returns the defaults for no path. Its errors name the file.
func readConfig(path string) (cfg config.Config, err error) {
	if path == "" {
		return cfg, nil
	}
	text, err := configText(path)
	if err == nil {
		cfg, err = config.Parse(text)
	}
	if err != nil {
		return cfg, fmt.Errorf("%s: %w", path, console.WithoutPath(err))
	}
	return cfg, nil
}

func configText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, wire.MaxBody+1))
	if len(text) > wire.MaxBody {
		return nil, fmt.Errorf("a test config may be at most %s", humanize.IBytes(wire.MaxBody))
	}
	return text, err
}
