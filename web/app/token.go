package app

import (
	"context"
	"errors"
	"strings"

	"shipgrade/db"
	"shipgrade/grader/fields"
)

// tokenPrefix lets secret scanners, ours among them, recognise a token.
const tokenPrefix = "sg_"

// TokenInput describes a new API token.
type TokenInput struct {
	Name string `json:"name" validate:"required,max=100,line"`
	Role Role   `json:"role" validate:"oneof=submitter viewer member admin"`
}

// NewToken is a token with its secret, which is shown this once and never stored.
type NewToken struct {
	db.Token
	Secret string `json:"token"`
}

// CreateToken makes an API token.
func (a *App) CreateToken(ctx context.Context, by Actor, in TokenInput) (NewToken, error) {
	return update(ctx, a, by, MayManage, func(tx *db.Tx) (NewToken, error) {
		in.Name = strings.TrimSpace(in.Name)
		if problems := fields.Check(in); problems != nil {
			return NewToken{}, problems
		}
		secret, hash := newSecret(tokenPrefix)
		token := db.Token{ID: db.NewID(), Name: in.Name, Role: string(in.Role), CreatedBy: by.Name, CreatedAt: a.Now()}
		if err := tx.CreateToken(ctx, token, hash); err != nil {
			return NewToken{}, err
		}
		return NewToken{Token: token, Secret: secret}, a.audit(ctx, tx, by, "token.create", token.Name, "As "+token.Role)
	})
}

// Tokens lists every token, without its secret.
func (a *App) Tokens(ctx context.Context, by Actor) ([]db.Token, error) {
	return view(ctx, a, by, MayManage, func(tx *db.Tx) ([]db.Token, error) { return tx.Tokens(ctx) })
}

// RevokeToken stops a token from working, at once.
func (a *App) RevokeToken(ctx context.Context, by Actor, id string) (db.Token, error) {
	return update(ctx, a, by, MayManage, func(tx *db.Tx) (db.Token, error) {
		token, err := tx.RevokeToken(ctx, id, a.Now())
		if err != nil {
			return token, reword(err, ErrNotFound, "No token in use has that id.")
		}
		return token, a.audit(ctx, tx, by, "token.revoke", token.Name, "")
	})
}

// TokenActor returns who a bearer token stands for, or ErrUnauthorized.
func (a *App) TokenActor(ctx context.Context, secret string) (Actor, error) {
	return view(ctx, a, Actor{}, MayAnyone, func(tx *db.Tx) (Actor, error) {
		token, err := tx.LiveToken(ctx, hashSecret(secret))
		if errors.Is(err, db.ErrNotFound) {
			return Actor{}, refuse(ErrUnauthorized, "The token is unknown or has been revoked.")
		}
		return Actor{ID: token.ID, Name: "token " + token.Name, Role: Role(token.Role)}, err
	})
}
