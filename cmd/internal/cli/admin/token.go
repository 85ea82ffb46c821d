package admin

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/grader/wording"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/workflows"
)

type tokenCommand struct {
	Create tokenCreate `cmd:"" help:"Create a token and print it. It is shown this once."`
	List   tokenList   `cmd:"" help:"List the tokens."`
	Revoke tokenRevoke `cmd:"" help:"Stop a token from working."`
}

type roleFlags struct {
	Role app.Role `required:"" enum:"viewer,submitter,member,admin" help:"submitter (sends results, as CI does), viewer (reads), member (does both, edits configs and accepts findings) or admin (also manages people, tokens and policies)."`
}

type tokenCreate struct {
	dbFlags
	Name string `required:"" help:"What the token is for, such as ci."`
	roleFlags
	Services *[]string `placeholder:"NAME" help:"Limit it to these services, which need not exist yet, for reading and writing."`
}

func (t *tokenCreate) Run(c *console.Console) error {
	in := accounts.TokenInput{Name: t.Name, Role: t.Role}
	if t.Services != nil {
		// An unset variable in a script must not make a token for every service.
		if len(*t.Services) == 0 {
			return errors.New("--services names no service; leave it out for a token of every service")
		}
		for _, name := range *t.Services {
			in.Services = append(in.Services, strings.TrimSpace(name))
		}
	}
	return t.withNewOrExisting(c, func(a *workflows.Set) error {
		token, err := a.Tokens.Create(c.Ctx, app.Operator(), in)
		if err == nil {
			_, err = fmt.Fprintln(c.Stdout, token.Secret)
		}
		return err
	})
}

type tokenList struct {
	dbFlags
}

func (t *tokenList) Run(c *console.Console) error {
	return t.withExisting(c, func(a *workflows.Set) error {
		tokens, err := a.Tokens.List(c.Ctx, app.Operator())
		if err != nil {
			return err
		}
		table := newTable(c, "ID\tNAME\tROLE\tCREATED\tSTATE\tPREFIX\tLAST USED\tSERVICES")
		for _, token := range tokens {
			state := "in use"
			if !token.RevokedAt.IsZero() {
				state = "revoked"
			}
			used := "-"
			if !token.LastUsedAt.IsZero() {
				used = wording.Timestamp(token.LastUsedAt)
			}
			fmt.Fprintln(table, strings.Join([]string{
				token.ID, token.Name, token.Role, wording.Timestamp(token.CreatedAt), state,
				cmp.Or(token.Prefix, "-"), used, cmp.Or(strings.Join(token.Services, ","), "(all)"),
			}, "\t"))
		}
		return table.Flush()
	})
}

type tokenRevoke struct {
	dbFlags
	ID string `arg:"" help:"The token's id, as token list shows it."`
}

func (t *tokenRevoke) Run(c *console.Console) error {
	return t.withExisting(c, func(a *workflows.Set) error {
		token, err := a.Tokens.Revoke(c.Ctx, app.Operator(), t.ID)
		if err == nil {
			c.Notef("Revoked the token %q.", token.Name)
		}
		return err
	})
}
