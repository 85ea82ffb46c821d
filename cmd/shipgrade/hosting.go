package main

import (
	"errors"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// hostingFlags say how the server is reached.
type hostingFlags struct {
	PublicURL string `help:"The address at which people reach the server, with its sub-path if it has one." placeholder:"URL"`
}

// plainPath holds nothing that needs an escape in an address, a cookie or a proxy's settings.
var plainPath = regexp.MustCompile(`^(/[\w.~-]+)*$`)

// publicURL returns the address as a browser would write it, with no slash at its end; "" if there is none.
func (f *hostingFlags) publicURL() (string, error) {
	if f.PublicURL == "" {
		return "", nil
	}
	u, err := url.Parse(strings.TrimSuffix(f.PublicURL, "/"))
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || strings.ContainsAny(f.PublicURL, "?#") {
		return "", errors.New("--public-url must be an address such as https://tools.example.com/shipgrade, with no user, query or fragment")
	}
	if _, err := strconv.ParseUint(u.Port(), 10, 16); err != nil && u.Port() != "" {
		return "", errors.New("--public-url: the port must be at most 65535")
	}
	if base := u.EscapedPath(); !plainPath.MatchString(base) || base != "" && path.Clean(base) != base {
		return "", errors.New("--public-url: each step of the path must be a name of letters, digits and ._~-")
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort) + u.Path, nil
}
