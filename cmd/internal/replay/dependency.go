package replay

import (
	"errors"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// Dependency is a loopback port that stands for something which the service calls.
type Dependency struct {
	Name, Port string
	// URL is the real one's origin. The mocks need none.
	URL *url.URL
}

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
		if parts[3] != "" {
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
