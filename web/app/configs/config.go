package configs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

// Workflows manage test configs, and preview drafts of them.
type Workflows struct {
	*app.Env
	inputs *lru.Cache[string, *grader.Input] // by inputKey
}

// New returns the workflows.
func New(env *app.Env) *Workflows {
	inputs, _ := lru.New[string, *grader.Input](5 * MaxPreview) // only a size below 1 is an error
	return &Workflows{Env: env, inputs: inputs}
}

// Current is a config's current version with the services that use it.
type Current struct {
	db.Config
	Services []string `json:"services"`
}

// GovernsPolicy reports whether a change to the config's acceptance policy changes a service's.
// The default config always does, since every new service starts with it.
func (c *Current) GovernsPolicy() bool { return len(c.Services) > 0 || c.Name == db.DefaultConfig }

func useOf(config db.Config, services []db.Service) Current {
	use := Current{Config: config}
	for _, s := range services {
		if s.Config == config.Name {
			use.Services = append(use.Services, s.Name)
		}
	}
	return use
}

func findConfig(ctx context.Context, tx *db.Tx, name string) (Current, error) {
	config, err := tx.Config(ctx, name)
	if err != nil {
		return Current{}, app.Explain(err, app.ErrNotFound, "There is no test config named %q.", name)
	}
	services, err := tx.Services(ctx)
	return useOf(config, services), err
}

// Get returns a config's current version.
func (wf *Workflows) Get(ctx context.Context, by app.Actor, name string) (Current, error) {
	return app.View(ctx, wf.Env, by, app.MayLookUp, func(tx *db.Tx) (Current, error) {
		config, err := findConfig(ctx, tx, name)
		if !by.Can(app.MayRead) {
			config.Services = nil // grading needs the settings, not who else uses them
		}
		return config, err
	})
}

// List returns the current version of every config.
func (wf *Workflows) List(ctx context.Context, by app.Actor) ([]Current, error) {
	return app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) ([]Current, error) {
		configs, err := tx.Configs(ctx)
		if err != nil {
			return nil, err
		}
		services, err := tx.Services(ctx)
		uses := make([]Current, len(configs))
		for i := range configs {
			uses[i] = useOf(configs[i], services)
		}
		return uses, err
	})
}

// SaveInput is a new version of a config.
type SaveInput struct {
	Name string `json:"name"`
	// Base is the version that was edited, 0 for a config that must not exist yet. If that is no
	// longer so, the save is ErrConflict. With nil it replaces whatever there is.
	Base   *int64        `json:"version"`
	Note   string        `json:"note"`
	Config config.Config `json:"-"`
}

// Save stores a new version, which applies to the reports created after it.
func (wf *Workflows) Save(ctx context.Context, by app.Actor, in SaveInput) (db.Config, error) {
	return app.Update(ctx, wf.Env, by, app.MayDecide, func(tx *db.Tx) (db.Config, error) { return wf.saveConfig(ctx, tx, by, in) })
}

func (wf *Workflows) saveConfig(ctx context.Context, tx *db.Tx, by app.Actor, in SaveInput) (db.Config, error) {
	if problems := fields.Check(wire.ConfigLabels{Name: in.Name, Note: in.Note}); problems != nil {
		return db.Config{}, problems
	}
	if err := in.Config.Validate(); err != nil {
		return db.Config{}, err
	}
	current, err := findConfig(ctx, tx, in.Name)
	if err != nil && !errors.Is(err, app.ErrNotFound) {
		return db.Config{}, err
	}
	if in.Base != nil && *in.Base != current.Version {
		return db.Config{}, errStale(&current, in)
	}
	if err := app.MayChangePolicy(by, current.Settings().Policy, in.Config.Settings().Policy); err != nil && current.GovernsPolicy() {
		return db.Config{}, err
	}
	next := db.Config{
		ConfigRef: grader.ConfigRef{Name: in.Name, Version: current.Version + 1},
		Author:    by.Name, Note: strings.TrimSpace(in.Note), CreatedAt: wf.Now(), Config: in.Config,
	}
	if err := tx.SaveConfig(ctx, &next); err != nil {
		return next, err
	}
	if !reflect.DeepEqual(current.Gate, next.Gate) {
		if err := wf.decideServicesOf(ctx, tx, next.Name); err != nil {
			return next, err
		}
	}
	return next, wf.Audit(ctx, tx, by, "config.save", next.String(), app.DescribeChanges(next.Note, config.Changes(&current.Config.Config, &next.Config)))
}

func errStale(current *Current, in SaveInput) error {
	switch {
	case *in.Base == 0:
		return app.Errorf(app.ErrConflict, "There is a test config named %q already.", in.Name)
	case current.Version == 0:
		return app.Errorf(app.ErrConflict, "There is no test config named %q; leave out the version to create it.", in.Name)
	}
	return app.Errorf(app.ErrConflict, "%s saved version %d while version %d was being edited, so nothing was saved.", current.Author, current.Version, *in.Base)
}

// CreateInput names a new config and, optionally, the one to copy.
type CreateInput struct {
	Name string `json:"name"`
	From string `json:"from"`
}

// copiedFrom starts the note of a copy's first version, and is followed by the original's name.
const copiedFrom = "Copied from "

// Create makes a config with the defaults, or as a copy of another.
func (wf *Workflows) Create(ctx context.Context, by app.Actor, in CreateInput) (db.Config, error) {
	return app.Update(ctx, wf.Env, by, app.MayDecide, func(tx *db.Tx) (db.Config, error) {
		save := SaveInput{Name: strings.TrimSpace(in.Name), Base: new(int64(0)), Note: "Created"}
		if in.From != "" {
			original, err := tx.Config(ctx, in.From)
			if errors.Is(err, app.ErrNotFound) {
				return original, fields.Invalid("from", "must be the name of a test config")
			} else if err != nil {
				return original, err
			}
			save.Config, save.Note = original.Config, copiedFrom+original.String()
		}
		return wf.saveConfig(ctx, tx, by, save)
	})
}

// Restore saves an earlier version again as the newest. Base is as in SaveInput.
func (wf *Workflows) Restore(ctx context.Context, by app.Actor, ref grader.ConfigRef, base *int64) (db.Config, error) {
	return app.Update(ctx, wf.Env, by, app.MayDecide, func(tx *db.Tx) (db.Config, error) {
		old, err := findVersion(ctx, tx, ref)
		if err != nil {
			return db.Config{}, err
		}
		return wf.saveConfig(ctx, tx, by, SaveInput{Name: ref.Name, Base: base, Note: fmt.Sprintf("Restored version %d", ref.Version), Config: old.Config.Config})
	})
}

func findVersion(ctx context.Context, tx *db.Tx, ref grader.ConfigRef) (Version, error) {
	list, err := versions(ctx, tx, ref, 1)
	if err != nil || len(list) == 0 || list[0].Version != ref.Version {
		return Version{}, cmp.Or(err, app.Errorf(app.ErrNotFound, "There is no test config %s.", ref))
	}
	return list[0], nil
}

// Version is a version of a config with what it changed. The first is set against the defaults.
type Version struct {
	db.Config
	Changes []config.Change `json:"changes"`
}

// Version returns one version of a config.
func (wf *Workflows) Version(ctx context.Context, by app.Actor, ref grader.ConfigRef) (Version, error) {
	return app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) (Version, error) { return findVersion(ctx, tx, ref) })
}

// History lists a config's versions, newest first.
func (wf *Workflows) History(ctx context.Context, by app.Actor, name string, q app.HistoryQuery) (app.Page[Version], error) {
	return app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) (app.Page[Version], error) {
		current, err := findConfig(ctx, tx, name)
		if err != nil {
			return app.Page[Version]{}, err
		}
		from := current.ConfigRef
		if q.After > 0 {
			from.Version = q.After - 1
		}
		list, err := versions(ctx, tx, from, app.PageSize+1)
		return app.PageOf(list, app.PageSize, func(v *Version) string { return fmt.Sprint(v.Version) }), err
	})
}

func versions(ctx context.Context, tx *db.Tx, from grader.ConfigRef, n int) ([]Version, error) {
	configs, err := tx.ConfigVersions(ctx, from, n+1)
	list := make([]Version, min(n, len(configs)))
	configs = slices.Concat(configs, []db.Config{{}})
	for i := range list {
		list[i] = Version{Config: configs[i], Changes: config.Changes(&configs[i+1].Config, &configs[i].Config)}
	}
	return list, err
}

// decideServicesOf brings the verdicts of a config's services in line with what it requires of a build.
func (wf *Workflows) decideServicesOf(ctx context.Context, tx *db.Tx, config string) error {
	services, err := tx.Services(ctx)
	for _, s := range services {
		if err == nil && s.Config == config {
			err = cmp.Or(tx.HoldService(ctx, s.ID), wf.Builds.Decide(ctx, tx, s))
		}
	}
	return err
}
