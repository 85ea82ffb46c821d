package config

import (
	"errors"
	"fmt"
	"net/textproto"
	"regexp"
	"strconv"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
)

// IgnoredPath is a parsed entry of collection.ignored_paths.
type IgnoredPath struct {
	// Endpoint has no parameter names, as grader.WithoutParameterNames gives it. It is empty for every endpoint.
	Endpoint string
	Steps    []PathStep
}

// PathStep selects members of an object, or elements of a list.
type PathStep struct {
	// Element is true for [3] and [*], and Any for [*] and .*.
	Element, Any bool
	Key          string
	Index        int
	// Deep lets the step match at any depth, as in $..id.
	Deep bool
	// Header makes Key the canonical name of a response header. Such a step is the only one.
	Header bool
}

var (
	ignoredEndpoint = regexp.MustCompile(`^[A-Z]+ /\S* +`)
	ignoredHeader   = regexp.MustCompile(`^header: ?([\w-]+)$`)
	pathStep        = regexp.MustCompile(`^(?:\.\.?([^.\[\]\s*,]+|\*)|(?:\.\.)?\[(?:(\d{1,9}|\*)|'([^']*)'|("(?:[^"\\]|\\.)*"))\])`)
)

// ParseIgnoredPath reads "$.items[*].etag", "GET /health $.uptime" or "header:Cache-Control".
func ParseIgnoredPath(text string) (IgnoredPath, error) {
	endpoint := ignoredEndpoint.FindString(text)
	rest, ok := strings.CutPrefix(text[len(endpoint):], "$")
	header := ignoredHeader.FindStringSubmatch(rest)
	if !ok && header == nil {
		return IgnoredPath{}, errors.New(`must be a JSON path such as "$.uptime", a header such as "header:Vary", or an endpoint and either, such as "GET /health $.uptime"`)
	}
	var path IgnoredPath
	if method, template, found := strings.Cut(strings.TrimSpace(endpoint), " "); found {
		path.Endpoint = grader.WithoutParameterNames(method + " /" + strings.Trim(template, "/"))
	}
	if !ok {
		path.Steps, rest = []PathStep{{Header: true, Key: textproto.CanonicalMIMEHeaderKey(header[1])}}, ""
	}
	for rest != "" {
		step, length := parseStep(rest)
		if length == 0 {
			return IgnoredPath{}, fmt.Errorf(`cannot read %q; a step is .name, ["name"], .*, [0], [*] or ..name`, wording.Clip(rest, 40))
		}
		path.Steps, rest = append(path.Steps, step), rest[length:]
	}
	return path, nil
}

// parseStep returns a length of 0 where the text starts with no step.
func parseStep(text string) (step PathStep, length int) {
	found := pathStep.FindStringSubmatch(text)
	if found == nil {
		return step, 0
	}
	name, index, singleQuoted, doubleQuoted := found[1], found[2], found[3], found[4]
	step = PathStep{Element: index != "", Any: name == "*" || index == "*", Key: name + singleQuoted, Deep: strings.HasPrefix(text, "..")}
	var err error
	switch {
	case doubleQuoted != "":
		step.Key, err = strconv.Unquote(doubleQuoted)
	case step.Element && !step.Any:
		step.Index, err = strconv.Atoi(index)
	}
	if err != nil {
		return step, 0
	}
	return step, len(found[0])
}

func (c *Collection) checkIgnoredPaths(problems *fields.Errors) {
	for i, text := range c.IgnoredPaths {
		field := fmt.Sprintf("collection.ignored_paths.%d", i)
		if _, err := ParseIgnoredPath(text); err != nil && problems.For(field) == "" {
			problems.Add(field, err.Error())
		}
	}
}
