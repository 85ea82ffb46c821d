package replay

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Dependency is a loopback port that stands for something which the service calls.
type Dependency struct {
	Name, Port string
	// URL is the real one's origin. The mocks need none.
	URL *url.URL
}

// IsDatabase reports whether the URL is PostgreSQL's.
func (d Dependency) IsDatabase() bool { return d.URL != nil && d.URL.Scheme == "postgres" }

var dependencyFlag = regexp.MustCompile(`^([\w.:-]{1,100})=(\d{1,5})(?::(.+))?$`)

// ParseDependencies reads flags of the form NAME=PORT or NAME=PORT:URL.
func ParseDependencies(flags []string) (list []Dependency, err error) {
	seen := map[string]bool{}
	for _, flag := range flags {
		parts := dependencyFlag.FindStringSubmatch(flag)
		if parts == nil {
			return nil, errors.New("--dependency must be NAME=PORT, or to record NAME=PORT:URL, such as payments=9001:https://pay.example.com")
		}
		d := Dependency{Name: parts[1], Port: parts[2]}
		if _, err := strconv.ParseUint(d.Port, 10, 16); err != nil {
			return nil, errors.New("--dependency " + d.Name + ": the port must be at most 65535")
		}
		if seen[d.Name] {
			return nil, errors.New("--dependency " + d.Name + " is given twice")
		}
		seen[d.Name] = true
		if strings.HasPrefix(strings.ToLower(parts[3]), "postgres") {
			if d.URL, err = parseDatabase(parts[3]); err != nil {
				return nil, errors.New("--dependency " + d.Name + ": the URL " + err.Error())
			}
		} else if parts[3] != "" {
			if d.URL, err = ParseTarget(strings.TrimRight(parts[3], "/")); err != nil {
				return nil, errors.New("--dependency " + d.Name + ": the URL " + err.Error())
			}
			// The mocks could not tell a path that the recorder added from one that a build dropped.
			if d.URL.Path != "" {
				return nil, errors.New("--dependency " + d.Name + ": the URL must have no path; give that to the service, as in http://127.0.0.1:" + d.Port + "/v1")
			}
		}
		list = append(list, d)
	}
	return list, nil
}

// parseDatabase reads a server's address, and gives it a port. Its errors do not quote it, as it may hold a password.
func parseDatabase(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "postgres" && u.Scheme != "postgresql":
		return nil, errors.New("must be an address such as postgres://127.0.0.1:5432")
	case u.User != nil || strings.Trim(u.Path, "/") != "" || u.Fragment != "":
		return nil, errors.New("must have no user, password or database; the service gives those when it connects")
	case !slices.Contains([]string{"", "sslmode=disable", "sslmode=prefer", "sslmode=require", "sslmode=verify-full"}, u.RawQuery):
		return nil, errors.New("may have one option, sslmode, which is disable, prefer, require or verify-full")
	}
	return &url.URL{Scheme: "postgres", Host: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "5432")), RawQuery: u.RawQuery}, nil
}

// ParseTarget reads the address of a service, which may end with a base path.
func ParseTarget(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("must be an address such as http://127.0.0.1:8080")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return nil, errors.New("must have no user, query or fragment")
	}
	return u, nil
}
