package signon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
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

// verifiedSuffix makes the name of the claim that vouches for another, as email_verified does.
const verifiedSuffix = "_verified"

// groups reads the claim that decides a role. Anyone can type in an address, so one that the
// provider does not vouch for is no group, whichever claim repeats it.
func (c claims) groups(name string) []string {
	if c.unverified(name) {
		return nil
	}
	return slices.DeleteFunc(c.texts(name), func(group string) bool {
		return c.isAddress(group) && denies(c["email"+verifiedSuffix])
	})
}

// unverified reports whether the provider does not vouch for a claim. Of an address it must say that it does.
func (c claims) unverified(name string) bool {
	verified := c.at(name + verifiedSuffix)
	return denies(verified) || name == "email" && verified == nil
}

// withholds reports whether the provider left a claim out and only says that it exists, as Entra ID
// does with the groups of someone who has too many for a token.
func (c claims) withholds(name string) bool {
	return c.at(name) == nil && (c.at("_claim_names."+name) != nil || name == "groups" && c["hasgroups"] != nil && !denies(c["hasgroups"]))
}

func (c claims) isAddress(group string) bool { return strings.EqualFold(group, c.text("email")) }

// denies reports whether a claim is there and is not true, which some providers write as a string.
func denies(verified json.RawMessage) bool {
	return verified != nil && !strings.EqualFold(strings.Trim(string(verified), `"`), "true")
}

// needUserInfo reports whether the ID token leaves out the name, the groups, or whether an address among them is verified.
func (c claims) needUserInfo(groupsClaim string) bool {
	return c.at(groupsClaim) == nil || c.name() == "" ||
		c["email"+verifiedSuffix] == nil && slices.ContainsFunc(c.texts(groupsClaim), c.isAddress)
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
	c.add(more)
	return err
}

// add takes the claims that c lacks, and each that says that another is not verified.
func (c claims) add(more claims) {
	for name, value := range more {
		if c[name] == nil || strings.HasSuffix(name, verifiedSuffix) && denies(value) {
			c[name] = value
		}
	}
}
