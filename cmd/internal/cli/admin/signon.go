package admin

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/web/app/accounts"
	"shipgrade/web/guard"
	"shipgrade/web/signon"
)

// clientSecretVariable has no flag, which keeps the secret out of process lists.
const clientSecretVariable = "SHIPGRADE_OIDC_CLIENT_SECRET"

// signOnFlags set up sign-on through OpenID Connect.
type signOnFlags struct {
	Issuer      string   `name:"oidc-issuer" help:"Let people sign on through this OpenID Connect provider." placeholder:"URL"`
	ClientID    string   `name:"oidc-client-id" help:"The client's id at the provider." placeholder:"ID"`
	SecretFile  string   `name:"oidc-client-secret-file" help:"A file that holds the client's secret, unless SHIPGRADE_OIDC_CLIENT_SECRET does." placeholder:"FILE"`
	Roles       []string `name:"oidc-roles" sep:";" help:"The role of each group. Anyone in none of them has no access." placeholder:"GROUP=ROLE"`
	GroupsClaim string   `name:"oidc-groups-claim" default:"groups" help:"The claim that lists a person's groups." placeholder:"NAME"`
	Scopes      []string `name:"oidc-scopes" help:"The scopes to ask for beside openid, in place of profile, email and groups." placeholder:"SCOPE"`
}

// provider returns nil if sign-on is not set up. A provider that is down only earns a warning:
// pipelines and local accounts must not wait for it.
func (f *signOnFlags) provider(c *console.Console, publicURL string, log *slog.Logger) (*signon.Provider, accounts.GroupRoles, error) {
	if f.Issuer+f.ClientID+f.SecretFile+os.Getenv(clientSecretVariable) == "" && len(f.Roles)+len(f.Scopes) == 0 && f.GroupsClaim == "groups" {
		return nil, nil, nil
	}
	if err := f.check(publicURL); err != nil {
		return nil, nil, err
	}
	roles, err := accounts.ParseGroupRoles(f.Roles)
	if err != nil {
		return nil, nil, fmt.Errorf("--oidc-roles: %w", err)
	}
	secret, err := f.secret()
	if err != nil {
		return nil, nil, err
	}
	provider := signon.New(signon.Config{
		Issuer: f.Issuer, ClientID: f.ClientID, ClientSecret: secret, PublicURL: publicURL, GroupsClaim: f.GroupsClaim, Scopes: f.Scopes,
	})
	if err := provider.Check(c.Ctx); errors.Is(err, signon.ErrUnreachable) {
		log.Warn("--oidc-issuer does not answer; it is tried again at each sign-on", "error", err)
	} else if err != nil {
		return nil, nil, fmt.Errorf("--oidc-issuer: %w", err)
	}
	return provider, roles, nil
}

func (f *signOnFlags) check(publicURL string) error {
	issuer, err := url.Parse(f.Issuer)
	switch {
	case f.Issuer == "":
		return errors.New("the other settings of sign-on need --oidc-issuer")
	case err != nil || !isBaseURL(issuer) || issuer.Scheme == "http" && !guard.IsLoopback(issuer.Host):
		return errors.New("--oidc-issuer must be an https address such as https://id.example.com, with no user, query or fragment")
	case f.ClientID == "":
		return errors.New("--oidc-issuer needs --oidc-client-id")
	case publicURL == "":
		return errors.New("--oidc-issuer needs --public-url, to which the provider sends people back")
	case len(f.Roles) == 0:
		return errors.New("--oidc-issuer needs --oidc-roles, such as 'platform=admin;engineering=member'; without it nobody has access")
	case f.GroupsClaim == "":
		return errors.New("--oidc-groups-claim must name a claim")
	}
	return nil
}

func (f *signOnFlags) secret() (string, error) {
	secret := os.Getenv(clientSecretVariable)
	if f.SecretFile != "" {
		if secret != "" {
			return "", errors.New("give --oidc-client-secret-file or " + clientSecretVariable + ", not both")
		}
		content, err := os.ReadFile(f.SecretFile)
		if err != nil { // without the path, which may be the secret itself by mistake
			return "", fmt.Errorf("--oidc-client-secret-file: %w", console.WithoutPath(err))
		}
		secret = string(content)
	}
	secret = strings.TrimSpace(secret)
	if secret == "" {
		return "", errors.New("--oidc-issuer needs the client's secret, in " + clientSecretVariable + " or --oidc-client-secret-file")
	}
	return secret, nil
}
