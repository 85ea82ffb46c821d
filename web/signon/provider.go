package signon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"shipgrade/grader/wording"
	"shipgrade/web/app/accounts"
)

// CallbackPath is where the provider sends people back, below the public address.
const CallbackPath = "/sign-on/callback"

const callTimeout = 10 * time.Second

// ErrUnreachable marks a failure that waiting may mend, as a wrong setting is not.
var ErrUnreachable = errors.New("the identity provider could not be reached")

// Config is a client as it is registered with a provider.
type Config struct {
	Issuer, ClientID, ClientSecret, PublicURL string
	// GroupsClaim names the claim that lists a person's groups.
	GroupsClaim string
	// Scopes are asked for beside openid. Nil is profile, email and, if the provider has it, groups.
	Scopes []string
}

// Provider is one OpenID Connect provider.
type Provider struct {
	config Config
	http   *http.Client
	found  atomic.Pointer[endpoints]
}

type endpoints struct {
	*oidc.Provider
	oauth oauth2.Config
}

// New returns a Provider, and calls nobody yet.
func New(config Config) *Provider {
	return &Provider{config: config, http: &http.Client{Timeout: callTimeout, Transport: outageTransport{}}}
}

// outageTransport makes a gateway's error page fail as a dropped connection does.
type outageTransport struct{}

func (outageTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	reply, err := http.DefaultTransport.RoundTrip(r)
	if err == nil && (reply.StatusCode >= http.StatusInternalServerError || reply.StatusCode == http.StatusTooManyRequests) {
		return nil, errors.Join(errors.New(reply.Status), reply.Body.Close())
	}
	return reply, err
}

// Check reads the provider's discovery document.
func (p *Provider) Check(ctx context.Context) error {
	_, err := p.discover(ctx)
	return err
}

func (p *Provider) discover(ctx context.Context) (*endpoints, error) {
	if found := p.found.Load(); found != nil {
		return found, nil
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, p.http), p.config.Issuer)
	if err != nil {
		return nil, stepError("discovery", err)
	}
	var offers struct {
		Scopes []string `json:"scopes_supported"`
	}
	if err := provider.Claims(&offers); err != nil {
		return nil, stepError("discovery", err)
	}
	scopes := p.config.Scopes
	if scopes == nil {
		scopes = []string{"profile", "email"}
		if slices.Contains(offers.Scopes, "groups") {
			scopes = append(scopes, "groups")
		}
	}
	found := &endpoints{Provider: provider, oauth: oauth2.Config{
		ClientID: p.config.ClientID, ClientSecret: p.config.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: p.config.PublicURL + CallbackPath,
		Scopes:      slices.Compact(slices.Sorted(slices.Values(append([]string{oidc.ScopeOpenID}, scopes...)))),
	}}
	p.found.Store(found)
	return found, nil
}

// stepError words an error for the log. A refusal's body stays out, since it may repeat what was sent.
func stepError(step string, err error) error {
	if _, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return fmt.Errorf("%s: the provider answered %s", step, wording.Clip(cmp.Or(refusal.ErrorCode, refusal.Response.Status), 100))
	}
	return fmt.Errorf("%s: %s", step, wording.Clip(err.Error(), 300))
}

// Begin returns the address at the provider to which a browser is sent.
func (p *Provider) Begin(ctx context.Context, attempt Attempt) (string, error) {
	found, err := p.discover(ctx)
	if err != nil {
		return "", err
	}
	return found.oauth.AuthCodeURL(attempt.State(), oidc.Nonce(attempt.nonce()), oauth2.S256ChallengeOption(attempt.verifier())), nil
}

// Finish trades the code that a browser brought back for a checked identity. No token is kept.
func (p *Provider) Finish(ctx context.Context, attempt Attempt, code string) (id accounts.Identity, err error) {
	found, err := p.discover(ctx)
	if err != nil {
		return id, err
	}
	ctx = oidc.ClientContext(ctx, p.http)
	token, err := found.oauth.Exchange(ctx, code, oauth2.VerifierOption(attempt.verifier()))
	if err != nil {
		return id, stepError("trading the code", err)
	}
	idClaims, err := p.verify(ctx, found, token, attempt)
	if err != nil {
		return id, stepError("the ID token", err)
	}
	// Many providers keep the profile and the groups out of the ID token.
	if idClaims.needUserInfo(p.config.GroupsClaim) && found.UserInfoEndpoint() != "" {
		if err := idClaims.addUserInfo(ctx, found, token); err != nil {
			return id, stepError("the user info", err)
		}
	}
	return accounts.Identity{
		Issuer: p.config.Issuer, Subject: idClaims.text("sub"), Name: idClaims.name(),
		Groups: idClaims.groups(p.config.GroupsClaim), GroupsWithheld: idClaims.withholds(p.config.GroupsClaim),
		Unverified: idClaims.unverified(p.config.GroupsClaim),
	}, nil
}

func (p *Provider) verify(ctx context.Context, found *endpoints, token *oauth2.Token, attempt Attempt) (idClaims claims, err error) {
	raw, _ := token.Extra("id_token").(string)
	idToken, err := found.Verifier(&oidc.Config{ClientID: p.config.ClientID}).Verify(ctx, raw)
	if err != nil {
		return nil, err
	}
	if idToken.Nonce != attempt.nonce() {
		return nil, errors.New("its nonce is another sign-on's")
	}
	if err := idToken.Claims(&idClaims); err != nil {
		return nil, err
	}
	if party := idClaims.text("azp"); party != "" && party != p.config.ClientID {
		return nil, errors.New("it was issued to another client")
	}
	return idClaims, nil
}
