package config

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"shipgrade/grader/fields"

	"github.com/bmatcuk/doublestar/v4"
)

// Collection changes how evidence becomes measurements, so no preview can show its effect.
type Collection struct {
	// MergeRetries makes one flaky pass of test cases that share a name and fail, then pass.
	MergeRetries bool `json:"merge_retries,omitzero"`

	// IgnoredPaths are JSON paths that may differ from the recording: "$.uptime" on any endpoint,
	// or "GET /health $.uptime" on one.
	IgnoredPaths     []string `json:"ignored_paths,omitempty" validate:"max=1000,dive,required,max=1000,line"`
	IgnoreArrayOrder bool     `json:"ignore_array_order,omitzero"`
	// Strict fails a response that has a field which the recording lacks.
	Strict bool `json:"strict,omitzero"`

	// EndpointTemplates name endpoints where no spec does: "/files/{name}".
	EndpointTemplates []string `json:"endpoint_templates,omitempty" validate:"max=1000,dive,startswith=/,max=1000,line"`
	// Dependencies maps a host, with or without its port, to a name. Calls to it are outbound.
	Dependencies map[string]string `json:"dependencies,omitempty" validate:"max=1000,dive,keys,required,max=300,line,endkeys,required,max=100,name"`

	// IgnoredFiles are globs of repository paths that Code coverage leaves out.
	IgnoredFiles []string `json:"ignored_files,omitempty" validate:"max=1000,dive,required,max=1000,line"`

	// The bounds within which a faulted request counts as handled; see Bounds.
	MaxRetries      *int     `json:"max_retries,omitzero" validate:"omitnil,gte=0,lte=1000"`
	DelayFactor     *float64 `json:"delay_factor,omitzero" validate:"omitnil,gte=1,lte=1000"`
	RecoverySeconds *int     `json:"recovery_seconds,omitzero" validate:"omitnil,gte=1,lte=3600"`
}

// DependencyAt returns the name that the config gives a URL's host, or "".
func (c *Collection) DependencyAt(u *url.URL) string {
	return cmp.Or(c.Dependencies[strings.ToLower(u.Host)], c.Dependencies[strings.ToLower(u.Hostname())])
}

// IgnoresFile reports whether a glob takes in a file or a folder above it. As in .gitignore, one with no
// slash before its end may match at any depth.
func (c *Collection) IgnoresFile(name string) bool {
	return slices.ContainsFunc(c.IgnoredFiles, func(glob string) bool {
		glob = strings.TrimSuffix(glob, "/")
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
		return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
	})
}

func (c *Collection) checkIgnoredFiles(problems *fields.Errors) {
	for i, glob := range c.IgnoredFiles {
		if !doublestar.ValidatePattern(glob) {
			problems.Add(fmt.Sprintf("collection.ignored_files.%d", i), "must be a glob, such as **/migrations/*.py")
		}
	}
}

// Bounds are Resilience's bounds with their defaults filled in.
type Bounds struct {
	// MaxRetries is how many attempts beyond the usual a request may make.
	MaxRetries int
	// DelayFactor times an injected delay is how much slower than usual a request may be.
	DelayFactor float64
	// RecoverySeconds is how long after its last fault an endpoint has to answer below 500.
	RecoverySeconds int
}

// Bounds returns the resilience bounds in effect.
func (c *Collection) Bounds() Bounds {
	return Bounds{MaxRetries: orDefault(c.MaxRetries, 3), DelayFactor: orDefault(c.DelayFactor, 2), RecoverySeconds: orDefault(c.RecoverySeconds, 30)}
}
