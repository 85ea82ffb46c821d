package signon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"golang.org/x/oauth2"
)

// claims are what a provider says of a person. One of an unexpected type counts as empty.
type claims map[string]json.RawMessage

// at returns the claim of that very name, or else follows its dots into objects.
func (c claims) at(name string) json.RawMessage {
	if value, ok := c[name]; ok {
		return value
	}
	outer, rest, _ := strings.Cut(name, ".")
	var inner claims
	if json.Unmarshal(c[outer], &inner) != nil {
		return nil
	}
	return inner.at(rest)
}

func (c claims) text(name string) (text string) {
	if json.Unmarshal(c.at(name), &text) != nil {
		return ""
	}
	return text
}

// texts reads a list, which some providers write as a plain string when it has one item.
func (c claims) texts(name string) (list []string) {
	if only := c.text(name); only != "" {
		return []string{only}
	}
	if json.Unmarshal(c.at(name), &list) != nil {
		return nil
	}
	return list
}

func (c claims) name() string {
	return cmp.Or(c.text("preferred_username"), c.text("email"), c.text("name"))
}

// addUserInfo adds the claims that the ID token lacks.
func (c claims) addUserInfo(ctx context.Context, found *endpoints, token *oauth2.Token) error {
	info, err := found.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		// Its message holds the provider's reply, which may repeat the token.
		return errors.New(strings.ReplaceAll(err.Error(), token.AccessToken, "…"))
	}
	if info.Subject != c.text("sub") {
		return errors.New("it is about another subject than the ID token")
	}
	var more claims
	err = info.Claims(&more)
	for name, value := range more {
		if c[name] == nil {
			c[name] = value
		}
	}
	return err
}
