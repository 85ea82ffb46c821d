package admin

import (
	"fmt"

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
}

func (t *tokenCreate) Run(c *console.Console) error {
	return t.withNewOrExisting(c, func(a *workflows.Set) error {
		token, err := a.Tokens.Create(c.Ctx, app.Operator(), accounts.TokenInput{Name: t.Name, Role: t.Role})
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
		table := newTable(c, "ID\tNAME\tROLE\tCREATED\tSTATE")
		for _, token := range tokens {
			state := "in use"
			if !token.RevokedAt.IsZero() {
				state = "revoked"
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", token.ID, token.Name, token.Role, wording.Timestamp(token.CreatedAt), state)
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
