// Package app holds Shipgrade's workflows. Each checks permission, validates its input and runs
// in one transaction; pages, the API and the command line all call the same ones.
package app

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/quality"
	"shipgrade/grader/whatif"
	"shipgrade/web/webhook"
)

// DefaultRunTimeout is how long a running report may stay silent, unless the server says otherwise.
const DefaultRunTimeout = 2 * time.Hour

// Options are what an App takes from its surroundings.
type Options struct {
	Now        func() time.Time
	RunTimeout time.Duration
	// Version is the program's, for the bundles that it writes.
	Version string
	// PublicURL is where people reach the server, with any sub-path and no slash at its end. It is
	// empty if the server was not told.
	PublicURL string
	// GroupRoles are the roles of those who sign on through an identity provider.
	GroupRoles GroupRoles
	// PasswordCost is bcrypt's cost; 0 is the default.
	PasswordCost int
	// Sender posts the messages of webhooks. Without one, as in the demo, they are only logged.
	Sender *webhook.Sender
}

// App runs the workflows on one database.
type App struct {
	store       *db.DB
	options     Options
	hashing     *Queue                            // of passwords
	inputs      *lru.Cache[string, *grader.Input] // of recently made or previewed grades
	forecasts   *lru.Cache[forecastKey, *whatif.Forecast]
	forerunners *lru.Cache[string, forerunner]
	boards      *lru.Cache[boardKey, []quality.Standing]
}

// New returns an App. Options.Now is required.
func New(store *db.DB, options Options) *App {
	if options.RunTimeout == 0 {
		options.RunTimeout = DefaultRunTimeout
	}
	if options.PasswordCost == 0 {
		options.PasswordCost = defaultPasswordCost
	}
	inputs, _ := lru.New[string, *grader.Input](5 * MaxPreview) // only a size below 1 is an error
	forecasts, _ := lru.New[forecastKey, *whatif.Forecast](keptForecasts)
	forerunners, _ := lru.New[string, forerunner](keptForerunners)
	boards, _ := lru.New[boardKey, []quality.Standing](keptBoards)
	return &App{
		store: store, options: options, inputs: inputs, forecasts: forecasts, forerunners: forerunners, boards: boards,
		hashing: NewQueue("sign-ins", HalfTheProcessors(), maxWaitingPasswords),
	}
}

// Now is the server's clock, to the millisecond that the database keeps.
func (a *App) Now() time.Time { return a.options.Now().UTC().Truncate(time.Millisecond) }

// PublicURL returns Options.PublicURL.
func (a *App) PublicURL() string { return a.options.PublicURL }

// view runs a workflow that reads, on a connection that cannot write.
func view[T any](ctx context.Context, a *App, by Actor, need Permission, fn func(*db.Tx) (T, error)) (T, error) {
	return run(ctx, a.store.View, by, need, fn)
}

// update runs a workflow that writes: all of it, or on any error none.
func update[T any](ctx context.Context, a *App, by Actor, need Permission, fn func(*db.Tx) (T, error)) (T, error) {
	return run(ctx, a.store.Update, by, need, fn)
}

func run[T any](ctx context.Context, transact func(context.Context, func(*db.Tx) error) error,
	by Actor, need Permission, fn func(*db.Tx) (T, error),
) (result T, err error) {
	if err := by.Need(need); err != nil {
		return result, err
	}
	err = transact(ctx, func(tx *db.Tx) error {
		result, err = fn(tx)
		return err
	})
	return result, err
}
