package openapi

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader/wording"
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

	// plain holds every operation, and matrix those with parameters of that style once more.
	plain, matrix routes
	schemas       *schemaSet
}

// ReadFunc returns the text of a file, given a path as io/fs has them.
type ReadFunc func(path string) ([]byte, error)

// Load reads the document at path and the files that it refers to. It fails only where one of
// them cannot be parsed or a reference cannot be resolved.
func Load(path string, read ReadFunc) (*Spec, error) {
	l := &loader{
		files: files{read: read, byPath: map[string]*file{}}, translated: map[schemaKey]*schema{},
		outlines: map[uintptr]*outline{}, scope: &dynamicScope{inner: map[uintptr]*dynamicScope{}},
	}
	main, err := l.open(path)
	if err != nil {
		return nil, err
	}
	l.root = main.root
	l.spec = &Spec{
		Title: l.root.at("info").at("title").text(), Version: l.root.at("info").at("version").text(),
		OpenAPI: l.root.at("openapi").text(), schemas: newSchemaSet(),
	}
	if err := l.checkVersion(); err != nil {
		return nil, err
	}
	if err := l.checkReferences(l.root); err != nil {
		return nil, err
	}
	l.paths()
	l.translatePending()
	if l.omittedNotices > 0 {
		l.spec.Notices = append(l.spec.Notices, fmt.Sprintf("Left out: %s about the spec.", wording.Plural(l.omittedNotices, "more notice")))
	}
	return l.spec, l.err
}

// Operations is the number of documented operations. Webhooks and callbacks are none.
func (s *Spec) Operations() int { return len(s.plain.operations) }

// loader builds a Spec.
type loader struct {
	files
	root *node
	spec *Spec
	// isVersion30 is set for 3.0, whose schemas ignore what stands beside a $ref.
	isVersion30 bool
	translated  map[schemaKey]*schema
	pending     []pendingSchema
	outlines    map[uintptr]*outline
	// scope is that of the schema being translated, and scopes their number.
	scope          *dynamicScope
	scopes         int
	omittedNotices int
	err            error
}

func (l *loader) checkVersion() error {
	switch version := l.spec.OpenAPI + "."; {
	case l.root.at("swagger").value != nil && version == ".":
		return errors.New("it is a Swagger 2.0 document; convert it to OpenAPI 3.0 or 3.1")
	case !strings.HasPrefix(version, "3."):
		return errors.New(`it is not an OpenAPI 3 document: there is no "openapi: 3.x" at its top level`)
	case strings.HasPrefix(version, "3.0."):
		l.isVersion30 = true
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
		l.omittedNotices++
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
	everywhere := l.servers(l.root, nil)
	for entry := range l.resolved(l.root.at("paths")).children() {
		if strings.HasPrefix(entry.key, "x-") {
			continue
		}
		if !strings.HasPrefix(entry.key, "/") || strings.ContainsAny(entry.key, "?#") {
			l.notice(entry, "is no plain path, so it is read with a leading slash and without any ? or # part")
		}
		template := entry.key[:strings.IndexAny(entry.key+"?", "?#")]
		l.pathItem("/"+strings.Trim(template, "/"), entry, everywhere)
	}
	if l.spec.Operations() == 0 {
		l.notice(l.root.at("paths"), "holds no operation, so every call is undocumented")
	}
}

func (l *loader) pathItem(template string, entry *node, inherited *servers) {
	item := l.resolved(entry)
	l.spec.Templates = append(l.spec.Templates, template)
	inherited = l.servers(item, inherited)
	for _, method := range methods {
		n := entry.at(method)
		if n.value == nil {
			n = item.at(method)
		}
		switch key := operationKey(strings.ToUpper(method), template); {
		case n.value == nil:
		case l.spec.plain.operations[key] != nil:
			l.notice(n, "matches the same calls as an earlier operation, which is used instead")
		default:
			n = l.resolved(n)
			op := l.operation(template, item, n)
			op.servers = l.servers(n, inherited)
			l.spec.route(strings.ToUpper(method), template, op)
		}
	}
}

var braces = regexp.MustCompile(`\{[^{}/]*\}`)
