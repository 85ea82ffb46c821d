// Package openapi loads OpenAPI 3.0 and 3.1 documents and checks calls against them.
//
// It reads the document itself, so that a flaw costs one keyword and not the whole spec, and
// restates the schemas of both versions as JSON Schema 2020-12 for one validator.
package openapi

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/endpoint"
)

// Spec is a loaded document. It is safe for concurrent use.
type Spec struct {
	Title, Version string
	// OpenAPI is the version of the format, such as "3.1.0".
	OpenAPI string
	// Templates are the documented paths, and BasePaths those of the servers.
	Templates, BasePaths []string
	// Notices are sentences about flaws that were worked around.
	Notices []string

	paths *endpoint.Namer
	// operations is by method and template, less the names of the parameters.
	operations map[string]*operation
	schemas    *schemaSet
}

// ReadFunc returns the text of a file, given a path as io/fs has them.
type ReadFunc func(path string) ([]byte, error)

// Load reads the document at path and the files that it refers to. It fails only where one of
// them cannot be parsed or a reference cannot be resolved.
func Load(path string, read ReadFunc) (*Spec, error) {
	l := &loader{files: files{read: read, byPath: map[string]*file{}}, translated: map[schemaKey]*schema{}}
	main, err := l.open(path)
	if err != nil {
		return nil, err
	}
	l.root = main.root
	l.spec = &Spec{
		Title: l.root.at("info").at("title").text(), Version: l.root.at("info").at("version").text(),
		OpenAPI: l.root.at("openapi").text(), operations: map[string]*operation{}, schemas: newSchemaSet(),
	}
	if err := l.checkVersion(); err != nil {
		return nil, err
	}
	if err := l.checkReferences(l.root); err != nil {
		return nil, err
	}
	l.paths()
	l.translatePending()
	if l.unlisted > 0 {
		l.spec.Notices = append(l.spec.Notices, fmt.Sprintf("Left out: %s about the spec.", grader.Plural(l.unlisted, "more notice")))
	}
	l.spec.paths = endpoint.NewNamer(l.spec.Templates, l.spec.BasePaths)
	return l.spec, l.err
}

// Operations is the number of documented operations. Webhooks and callbacks are none.
func (s *Spec) Operations() int { return len(s.operations) }

// loader builds a Spec.
type loader struct {
	files
	root *node
	spec *Spec
	// legacy is set for 3.0, whose schemas ignore what stands beside a $ref.
	legacy     bool
	translated map[schemaKey]*schema
	pending    []pendingSchema
	unlisted   int
	err        error
}

func (l *loader) checkVersion() error {
	switch version := l.spec.OpenAPI + "."; {
	case l.root.at("swagger").value != nil && version == ".":
		return errors.New("it is a Swagger 2.0 document; convert it to OpenAPI 3.0 or 3.1")
	case !strings.HasPrefix(version, "3."):
		return errors.New(`it is not an OpenAPI 3 document: there is no "openapi: 3.x" at its top level`)
	case strings.HasPrefix(version, "3.0."):
		l.legacy = true
	case !strings.HasPrefix(version, "3.1."):
		l.notice(l.root.at("openapi"), "is neither 3.0 nor 3.1, so the document is read as 3.1")
	}
	return nil
}

func (l *loader) notice(about *node, words string) {
	const maxNotices = 20
	switch sentence := fmt.Sprintf("%s %s.", about, words); {
	case slices.Contains(l.spec.Notices, sentence):
	case len(l.spec.Notices) == maxNotices:
		l.unlisted++
	default:
		l.spec.Notices = append(l.spec.Notices, sentence)
	}
}

// resolved follows a node's references, and keeps a failure for Load to return.
func (l *loader) resolved(n *node) *node {
	target, err := l.follow(n)
	if err != nil {
		l.err = err
		return &node{file: n.file}
	}
	return target
}

var methods = []string{"get", "put", "post", "delete", "options", "head", "patch", "trace"}

func (l *loader) paths() {
	l.servers(l.root)
	for entry := range l.resolved(l.root.at("paths")).children() {
		if strings.HasPrefix(entry.key, "x-") {
			continue
		}
		if !strings.HasPrefix(entry.key, "/") || strings.ContainsAny(entry.key, "?#") {
			l.notice(entry, "is no plain path, so it is read with a leading slash and without any ? or # part")
		}
		template := entry.key[:strings.IndexAny(entry.key+"?", "?#")]
		l.pathItem("/"+strings.Trim(template, "/"), entry)
	}
	if len(l.spec.operations) == 0 {
		l.notice(l.root.at("paths"), "holds no operation, so every call is undocumented")
	}
}

func (l *loader) pathItem(template string, entry *node) {
	item := l.resolved(entry)
	l.spec.Templates = append(l.spec.Templates, template)
	l.servers(item)
	for _, method := range methods {
		n := entry.at(method)
		if n.value == nil {
			n = item.at(method)
		}
		switch key := operationKey(strings.ToUpper(method), template); {
		case n.value == nil:
		case l.spec.operations[key] != nil:
			l.notice(n, "matches the same calls as an earlier operation, which is used instead")
		default:
			n = l.resolved(n)
			l.servers(n)
			l.spec.operations[key] = l.operation(template, item, n)
		}
	}
}

var braces = regexp.MustCompile(`\{[^{}/]*\}`)

func operationKey(method, template string) string {
	var key strings.Builder
	key.WriteString(method)
	for rest, found := template, true; found; {
		var fixed string
		fixed, rest, _ = strings.Cut(rest, "{")
		key.WriteString("{" + fixed)
		_, rest, found = strings.Cut(rest, "}")
	}
	return key.String()
}

func (l *loader) servers(owner *node) {
	const maxBasePaths = 100
	for server := range owner.at("servers").children() {
		for _, address := range expand(server) {
			switch base := basePath(address); {
			case base == "" || slices.Contains(l.spec.BasePaths, base):
			case len(l.spec.BasePaths) == maxBasePaths:
				l.notice(server, "is left out, being past the limit of 100 base paths")
			default:
				l.spec.BasePaths = append(l.spec.BasePaths, base)
			}
		}
	}
}

// expand returns a server's URL with each choice of its variables, the defaults first.
func expand(server *node) []string {
	const maxChoices, maxURLBytes = 100, 2000
	addresses := []string{server.at("url").text()}
	for variable := range server.at("variables").children() {
		var next []string
		for _, choice := range slices.AppendSeq([]*node{variable.at("default")}, variable.at("enum").children()) {
			for _, address := range addresses {
				if choice.value != nil && len(next) < maxChoices && len(address)+len(choice.text()) < maxURLBytes {
					next = append(next, strings.ReplaceAll(address, "{"+variable.key+"}", choice.text()))
				}
			}
		}
		if next != nil {
			addresses = next
		}
	}
	return addresses
}

func basePath(address string) string {
	if _, rest, absolute := strings.Cut(address, "//"); absolute {
		_, address, _ = strings.Cut(rest, "/")
	} else if host, rest, _ := strings.Cut(address, "/"); strings.ContainsAny(host, ".:{") {
		address = rest
	}
	if plain, err := url.PathUnescape(address); err == nil {
		address = plain
	}
	return strings.TrimSuffix("/"+strings.Trim(address, "/"), "/")
}
