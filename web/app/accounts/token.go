package accounts

import (
	"context"
	"errors"
	"strings"
	"time"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
	"shipgrade/web/app"
)

// Tokens are the workflows of API tokens.
type Tokens struct{ *app.Env }

// tokenPrefix lets secret scanners, ours among them, recognise a token.
const tokenPrefix = "sg_"

const (
	// shownLength is how much of a secret is kept to tell it by. It leaves 110 random bits.
	shownLength = len(tokenPrefix) + 4
	// lastUsedStep is how far a token's last use may be behind, so that few requests write it.
	lastUsedStep = 10 * time.Minute
)

// TokenInput describes a new API token.
type TokenInput struct {
	Name string   `json:"name" validate:"required,max=100,line"`
	Role app.Role `json:"role" validate:"oneof=submitter viewer member admin"`
	// Services limits it to the services of these names, which need not exist yet.
	Services []string `json:"services" validate:"max=100,dive,required,max=100,name"`
}

// NewToken is a token with its secret, which is shown this once and never stored.
type NewToken struct {
	db.Token
	Secret string `json:"token"`
}

// Create makes an API token.
func (wf *Tokens) Create(ctx context.Context, by app.Actor, in TokenInput) (NewToken, error) {
	return app.Update(ctx, wf.Env, by, app.MayManage, func(tx *db.Tx) (NewToken, error) {
		in.Name = strings.TrimSpace(in.Name)
		if problems := fields.Check(in); problems != nil {
			return NewToken{}, problems
		}
		secret, hash := newSecret(tokenPrefix)
		token := db.Token{ID: db.NewID(), Name: in.Name, Role: string(in.Role), Services: in.Services, Prefix: secret[:shownLength], CreatedBy: by.Name, CreatedAt: wf.Now()}
		if err := tx.CreateToken(ctx, token, hash); err != nil {
			return NewToken{}, err
		}
		detail := "As " + token.Role
		if len(token.Services) > 0 {
			detail += ", for " + wording.List(token.Services)
		}
		return NewToken{Token: token, Secret: secret}, wf.Audit(ctx, tx, by, "token.create", token.Name, detail)
	})
}

// List returns every token, without its secret.
func (wf *Tokens) List(ctx context.Context, by app.Actor) ([]db.Token, error) {
	return app.View(ctx, wf.Env, by, app.MayManage, func(tx *db.Tx) ([]db.Token, error) { return tx.Tokens(ctx) })
}

// Revoke stops a token from working, at once.
func (wf *Tokens) Revoke(ctx context.Context, by app.Actor, id string) (db.Token, error) {
	return app.Update(ctx, wf.Env, by, app.MayManage, func(tx *db.Tx) (db.Token, error) {
		token, err := tx.RevokeToken(ctx, id, wf.Now())
		if err != nil {
			return token, app.Explain(err, app.ErrNotFound, "No token in use has that id.")
		}
		return token, wf.Audit(ctx, tx, by, "token.revoke", token.Name, "")
	})
}

// Actor returns whose a bearer token is, or ErrUnauthorized.
func (wf *Tokens) Actor(ctx context.Context, secret string) (app.Actor, error) {
	token, err := app.View(ctx, wf.Env, app.Actor{}, app.MayAnyone, func(tx *db.Tx) (db.Token, error) { return tx.LiveToken(ctx, hashSecret(secret)) })
	if errors.Is(err, db.ErrNotFound) {
		return app.Actor{}, app.Errorf(app.ErrUnauthorized, "The token is unknown or has been revoked.")
	} else if err != nil {
		return app.Actor{}, err
	}
	if now := wf.Now(); now.Sub(token.LastUsedAt) >= lastUsedStep {
		// A disk that is full must not stop a token from reading.
		_ = app.Write(ctx, wf.Env, func(tx *db.Tx) error { return tx.SetTokenUsed(ctx, token.ID, now) })
	}
	return app.Actor{ID: token.ID, Name: actorName(&token), Role: app.Role(token.Role), Services: token.Services}, nil
}

// actorName is how a token is named as the maker of something. A person's name holds no space.
func actorName(token *db.Token) string { return "token " + token.Name }

// revokeAdminTokens revokes the admin tokens that a person made, and those made with them. Tokens
// of other roles are the pipelines' own, and stay.
func (wf *Workflows) revokeAdminTokens(ctx context.Context, tx *db.Tx, by app.Actor, person string) error {
	tokens, err := tx.Tokens(ctx)
	if err != nil {
		return err
	}
	for _, token := range adminTokensFrom(person, tokens) {
		if !token.RevokedAt.IsZero() {
			continue
		}
		if _, err := tx.RevokeToken(ctx, token.ID, wf.Now()); err != nil {
			return err
		}
		if err := wf.Audit(ctx, tx, by, "token.revoke", token.Name, "It came from "+person+", who is no longer an admin"); err != nil {
			return err
		}
	}
	return nil
}

// adminTokensFrom follows revoked tokens too, since one may have made its successor.
func adminTokensFrom(person string, tokens []db.Token) (found []db.Token) {
	byMaker := map[string][]db.Token{}
	for _, token := range tokens {
		if app.Role(token.Role) == app.Admin {
			byMaker[token.CreatedBy] = append(byMaker[token.CreatedBy], token)
		}
	}
	found = byMaker[person]
	for i := 0; i < len(found); i++ {
		maker := actorName(&found[i])
		found = append(found, byMaker[maker]...)
		delete(byMaker, maker)
	}
	return found
}
