package workflows

import (
	"time"

	"shipgrade/db"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/configs"
	"shipgrade/web/app/grading"
	"shipgrade/web/app/notify"
	"shipgrade/web/app/qualityruns"
	"shipgrade/web/app/references"
	"shipgrade/web/app/releases"
	"shipgrade/web/app/reports"
	"shipgrade/web/app/retention"
	"shipgrade/web/app/rollouts"
	"shipgrade/web/app/services"
	"shipgrade/web/app/tests"
	"shipgrade/web/app/uploads"
	"shipgrade/web/webhook"
)

// DefaultRunTimeout is how long a running report may stay silent, unless the server says otherwise.
const DefaultRunTimeout = 2 * time.Hour

// Options are what a Set takes from its surroundings.
type Options struct {
	Now        func() time.Time
	RunTimeout time.Duration
	// Version is the program's, for the bundles that it writes.
	Version string
	// PublicURL is where people reach the server, with any sub-path and no slash at its end. It is
	// empty if the server was not told.
	PublicURL string
	// GroupRoles are the roles of those who sign on through an identity provider.
	GroupRoles accounts.GroupRoles
	// PasswordCost is bcrypt's cost; 0 is the default.
	PasswordCost int
	// Sender posts the messages of webhooks. Without one, as in the demo, they are only logged.
	Sender *webhook.Sender
}

// Set holds every workflow, on one database.
type Set struct {
	Acceptances *acceptances.Workflows
	Accounts    *accounts.Workflows
	Configs     *configs.Workflows
	Grading     *grading.Workflows
	Quality     *qualityruns.Workflows
	References  *references.Workflows
	Releases    *releases.Workflows
	Reports     *reports.Workflows
	Retention   *retention.Workflows
	Rollouts    *rollouts.Workflows
	Services    *services.Workflows
	Tests       *tests.Workflows
	Tokens      *accounts.Tokens
	Forms       app.Forms
	Uploads     *uploads.Workflows
	Webhooks    *notify.Workflows

	env     *app.Env
	options Options
}

// New returns a Set. Options.Now is required.
func New(store *db.DB, options Options) *Set {
	env := app.NewEnv(store, options.Now)
	s := &Set{
		Acceptances: acceptances.New(env),
		Accounts:    accounts.New(env, options.GroupRoles, options.PasswordCost),
		Configs:     configs.New(env),
		Grading:     grading.New(env),
		Quality:     qualityruns.New(env),
		References:  &references.Workflows{Env: env},
		Releases:    &releases.Workflows{Env: env, ProgramVersion: options.Version},
		Reports:     &reports.Workflows{Env: env},
		Retention:   &retention.Workflows{Env: env},
		Rollouts:    rollouts.New(env),
		Tests:       &tests.Workflows{Env: env},
		Tokens:      &accounts.Tokens{Env: env},
		Forms:       app.Forms{Env: env},
		Webhooks:    &notify.Workflows{Env: env, PublicURL: options.PublicURL, Sender: options.Sender},
		env:         env,
		options:     options,
	}
	s.Releases.Grading = s.Grading
	env.Builds.Announce = s.Webhooks.AnnounceVerdict
	s.Services = &services.Workflows{Env: env, Acceptances: s.Acceptances}
	s.Uploads = &uploads.Workflows{References: s.References, Grading: s.Grading, Quality: s.Quality, Rollouts: s.Rollouts}
	return s
}

// Now is the server's clock, to the millisecond that the database keeps.
func (s *Set) Now() time.Time { return s.env.Now() }

// PublicURL returns Options.PublicURL.
func (s *Set) PublicURL() string { return s.options.PublicURL }
