package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
)

// ConfigUse is a config's current version with the services that use it.
type ConfigUse struct {
	db.Config
	Services []string `json:"services"`
}

// GovernsPolicy reports whether a change to the config's acceptance policy changes a service's.
// The default config always does, since every new service starts with it.
func (c *ConfigUse) GovernsPolicy() bool { return len(c.Services) > 0 || c.Name == db.DefaultConfig }

func useOf(config db.Config, services []db.Service) ConfigUse {
	use := ConfigUse{Config: config}
	for _, s := range services {
		if s.Config == config.Name {
			use.Services = append(use.Services, s.Name)
		}
	}
	return use
}

func findConfig(ctx context.Context, tx *db.Tx, name string) (ConfigUse, error) {
	config, err := tx.Config(ctx, name)
	if err != nil {
		return ConfigUse{}, reword(err, ErrNotFound, "There is no test config named %q.", name)
	}
	services, err := tx.Services(ctx)
	return useOf(config, services), err
}

// Config returns a config's current version.
func (a *App) Config(ctx context.Context, by Actor, name string) (ConfigUse, error) {
	return view(ctx, a, by, MayLookUp, func(tx *db.Tx) (ConfigUse, error) {
		config, err := findConfig(ctx, tx, name)
		if !by.Can(MayRead) {
			config.Services = nil // grading needs the settings, not who else uses them
		}
		return config, err
	})
}

// Configs lists the current version of every config.
func (a *App) Configs(ctx context.Context, by Actor) ([]ConfigUse, error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) ([]ConfigUse, error) {
		configs, err := tx.Configs(ctx)
		if err != nil {
			return nil, err
		}
		services, err := tx.Services(ctx)
		uses := make([]ConfigUse, len(configs))
		for i := range configs {
			uses[i] = useOf(configs[i], services)
		}
		return uses, err
	})
}

// SaveInput is a new version of a config.
type SaveInput struct {
	Name string `json:"name" validate:"required,max=100,name"`
	// Base is the version that was edited, 0 for a config that must not exist yet. If that is no
	// longer so, the save is ErrConflict. With nil it replaces whatever there is.
	Base   *int64        `json:"version"`
	Note   string        `json:"note" validate:"max=200,line"`
	Config config.Config `json:"-" validate:"-"`
}

// SaveConfig stores a new version, which applies to the reports created after it.
func (a *App) SaveConfig(ctx context.Context, by Actor, in SaveInput) (db.Config, error) {
	return update(ctx, a, by, MayDecide, func(tx *db.Tx) (db.Config, error) { return a.saveConfig(ctx, tx, by, in) })
}

func (a *App) saveConfig(ctx context.Context, tx *db.Tx, by Actor, in SaveInput) (db.Config, error) {
	if problems := fields.Check(in); problems != nil {
		return db.Config{}, problems
	}
	if err := in.Config.Validate(); err != nil {
		return db.Config{}, err
	}
	current, err := findConfig(ctx, tx, in.Name)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return db.Config{}, err
	}
	if in.Base != nil && *in.Base != current.Version {
		return db.Config{}, errStale(&current, in)
	}
	if current.GovernsPolicy() && current.Settings().Policy != in.Config.Settings().Policy && !by.Can(MayManage) {
		return db.Config{}, errPolicy()
	}
	next := db.Config{
		ConfigRef: grader.ConfigRef{Name: in.Name, Version: current.Version + 1},
		Author:    by.Name, Note: strings.TrimSpace(in.Note), CreatedAt: a.Now(), Config: in.Config,
	}
	if err := tx.SaveConfig(ctx, &next); err != nil {
		return next, err
	}
	return next, a.audit(ctx, tx, by, "config.save", next.String(), describeSave(next.Note, config.Changes(&current.Config.Config, &next.Config)))
}

func errPolicy() error {
	return refuse(ErrForbidden, "Only an admin may change the acceptance policy of a service.")
}

func errStale(current *ConfigUse, in SaveInput) error {
	switch {
	case *in.Base == 0:
		return refuse(ErrConflict, "There is a test config named %q already.", in.Name)
	case current.Version == 0:
		return refuse(ErrConflict, "There is no test config named %q; leave out the version to create it.", in.Name)
	}
	return refuse(ErrConflict, "%s saved version %d while version %d was being edited, so nothing was saved.", current.Author, current.Version, *in.Base)
}

func describeSave(note string, changes []config.Change) string {
	words := make([]string, len(changes))
	for i, change := range changes {
		words[i] = change.String()
	}
	return wording.Clip(strings.TrimPrefix(note+": "+cmp.Or(strings.Join(words, "; "), "no setting changed"), ": "), 2000)
}

// CreateInput names a new config and, optionally, the one to copy.
type CreateInput struct {
	Name string `json:"name"`
	From string `json:"from"`
}

// CreateConfig makes a config with the defaults, or as a copy of another.
func (a *App) CreateConfig(ctx context.Context, by Actor, in CreateInput) (db.Config, error) {
	return update(ctx, a, by, MayDecide, func(tx *db.Tx) (db.Config, error) {
		save := SaveInput{Name: strings.TrimSpace(in.Name), Base: new(int64(0)), Note: "Created"}
		if in.From != "" {
			original, err := tx.Config(ctx, in.From)
			if errors.Is(err, ErrNotFound) {
				return original, fields.Invalid("from", "must be the name of a test config")
			} else if err != nil {
				return original, err
			}
			save.Config, save.Note = original.Config, "Copied from "+original.String()
		}
		return a.saveConfig(ctx, tx, by, save)
	})
}

// RestoreConfig saves an earlier version again as the newest. Base is as in SaveInput.
func (a *App) RestoreConfig(ctx context.Context, by Actor, ref grader.ConfigRef, base *int64) (db.Config, error) {
	return update(ctx, a, by, MayDecide, func(tx *db.Tx) (db.Config, error) {
		old, err := tx.ConfigVersion(ctx, ref)
		if err != nil {
			return old, errNoVersion(err, ref)
		}
		return a.saveConfig(ctx, tx, by, SaveInput{Name: ref.Name, Base: base, Note: fmt.Sprintf("Restored version %d", ref.Version), Config: old.Config})
	})
}

func errNoVersion(err error, ref grader.ConfigRef) error {
	return reword(err, ErrNotFound, "There is no test config %s.", ref)
}

// Version is a version of a config with what it changed. The first is set against the defaults.
type Version struct {
	db.Config
	Changes []config.Change `json:"changes"`
}

// ConfigVersion returns one version of a config.
func (a *App) ConfigVersion(ctx context.Context, by Actor, ref grader.ConfigRef) (Version, error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) (Version, error) {
		list, err := versions(ctx, tx, ref, 1)
		if err == nil && (len(list) == 0 || list[0].Version != ref.Version) {
			err = ErrNotFound
		}
		if err != nil {
			return Version{}, errNoVersion(err, ref)
		}
		return list[0], nil
	})
}

// ConfigHistory lists a config's versions, newest first.
func (a *App) ConfigHistory(ctx context.Context, by Actor, name string, q HistoryQuery) (Page[Version], error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) (Page[Version], error) {
		current, err := findConfig(ctx, tx, name)
		if err != nil {
			return Page[Version]{}, err
		}
		from := current.ConfigRef
		if q.After > 0 {
			from.Version = q.After - 1
		}
		list, err := versions(ctx, tx, from, defaultPageSize+1)
		return pageOf(list, defaultPageSize, func(v *Version) string { return fmt.Sprint(v.Version) }), err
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
