package admin

import (
	"fmt"
	"strings"
	"time"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/views/links"
	"shipgrade/views/ui"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/workflows"
)

type userCommand struct {
	Add     userAdd     `cmd:"" help:"Add a person and print the one-time link at which they choose a password."`
	Reset   userReset   `cmd:"" help:"End a person's password and sessions, and print a one-time link for a new password."`
	List    userList    `cmd:"" help:"List the accounts."`
	Role    userRole    `cmd:"" help:"Change a person's role."`
	Disable userDisable `cmd:"" help:"Stop a person from signing in, and revoke the admin tokens that they made."`
	Enable  userEnable  `cmd:"" help:"Let a disabled person sign in again."`
}

type personFlags struct {
	dbFlags
	Name string `arg:"" help:"The name the person signs in with."`
}

func (p *personFlags) change(c *console.Console, change accounts.UserChange) error {
	return p.withExisting(c, func(a *workflows.Set) error {
		user, err := a.Accounts.ChangeUser(c.Ctx, app.Operator(), p.Name, change)
		if err == nil {
			c.Notef("%s: %s, %s.", user.Name, user.Role, user.State())
		}
		return err
	})
}

type linkFlags struct {
	Server string `default:"http://127.0.0.1:8080" help:"The address at which the person reaches the server." placeholder:"URL"`
}

func (l *linkFlags) print(c *console.Console, life time.Duration, secret string, err error) error {
	if err != nil {
		return err
	}
	c.Notef("This link works once, within %s:", ui.Lifetime(life))
	_, err = fmt.Fprintln(c.Stdout, strings.TrimSuffix(l.Server, "/")+links.Welcome(c.Ctx, secret))
	return err
}

type userAdd struct {
	personFlags
	roleFlags
	linkFlags
}

func (u *userAdd) Run(c *console.Console) error {
	return u.withNewOrExisting(c, func(a *workflows.Set) error {
		secret, err := a.Accounts.Invite(c.Ctx, app.Operator(), accounts.InviteInput{Name: u.Name, Role: u.Role})
		return u.print(c, accounts.InviteLife, secret, err)
	})
}

type userReset struct {
	personFlags
	linkFlags
}

func (u *userReset) Run(c *console.Console) error {
	return u.withExisting(c, func(a *workflows.Set) error {
		secret, err := a.Accounts.ResetPassword(c.Ctx, app.Operator(), u.Name)
		return u.print(c, accounts.ResetLife, secret, err)
	})
}

type userList struct {
	dbFlags
}

func (u *userList) Run(c *console.Console) error {
	return u.withExisting(c, func(a *workflows.Set) error {
		users, err := a.Accounts.Users(c.Ctx, app.Operator())
		if err != nil {
			return err
		}
		table := newTable(c, "NAME\tROLE\tSTATE")
		for _, user := range users {
			fmt.Fprintf(table, "%s\t%s\t%s\n", user.Name, user.Role, user.State())
		}
		return table.Flush()
	})
}

type userRole struct {
	personFlags
	roleFlags
}

func (u *userRole) Run(c *console.Console) error {
	return u.change(c, accounts.UserChange{Role: &u.Role})
}

type userDisable struct{ personFlags }

func (u *userDisable) Run(c *console.Console) error {
	return u.change(c, accounts.UserChange{Disabled: new(true)})
}

type userEnable struct{ personFlags }

func (u *userEnable) Run(c *console.Console) error {
	return u.change(c, accounts.UserChange{Disabled: new(false)})
}
