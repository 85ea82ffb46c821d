package openapi

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"shipgrade/grader/wording"
)

const maxFiles = 10_000

// file is one of the files that a spec is made of.
type file struct {
	path string
	main bool
	root *node
	// names holds the schemas that name themselves: by $id, or by "#" and their $anchor.
	names map[string]*node
}

// files resolves references. Nothing is ever fetched: read is the only way out.
type files struct {
	read   ReadFunc
	byPath map[string]*file
	budget delimiterBudget
}

func (f *files) open(name string) (*file, error) {
	if known := f.byPath[name]; known != nil {
		return known, nil
	}
	if len(f.byPath) == maxFiles {
		return nil, fmt.Errorf("a spec may be made of at most %s", wording.Plural(maxFiles, "file"))
	}
	text, err := f.read(name)
	if err != nil {
		return nil, err
	}
	opened := &file{path: name, main: len(f.byPath) == 0, names: map[string]*node{}}
	opened.root = &node{file: opened}
	if opened.root.value, err = f.budget.parse(text); err != nil {
		return nil, err
	}
	f.byPath[name] = opened
	walk(opened.root, map[uintptr]bool{}, opened.index)
	return opened, nil
}

func (f *file) index(n *node) {
	for _, naming := range [...]struct{ keyword, prefix string }{{"$id", ""}, {"$anchor", "#"}, {"$dynamicAnchor", "#"}} {
		if name, ok := n.object()[naming.keyword].(string); ok {
			f.names[naming.prefix+strings.TrimSuffix(name, "#")] = n
		}
	}
}

// namedMembers are the keywords under which the keys are names of the author's choice.
var namedMembers = []string{
	"properties", "patternProperties", "dependentSchemas", "$defs", "definitions", "schemas", "responses", "headers",
	"parameters", "requestBodies", "examples", "links", "securitySchemes", "pathItems", "webhooks", "callbacks",
}

// walk visits each object once, but not the data in examples, defaults and extensions, where
// "$ref" is only a key.
func walk(n *node, seen map[uintptr]bool, visit func(*node)) {
	if id := n.identity(); id != 0 {
		if seen[id] {
			return
		}
		seen[id] = true
		visit(n)
	}
	for child := range n.children() {
		switch key := child.key; {
		case key == "example", key == "default", key == "enum", key == "const", key == "value", strings.HasPrefix(key, "x-"):
		case key == "examples" && child.list() != nil:
		case slices.Contains(namedMembers, key) && reference(child) == "":
			for member := range child.children() {
				walk(member, seen, visit)
			}
		default:
			walk(child, seen, visit)
		}
	}
}

func reference(n *node) string {
	if ref, ok := n.object()["$ref"].(string); ok {
		return ref
	}
	ref, _ := n.object()["$dynamicRef"].(string)
	return ref
}

// checkReferences resolves every reference that can be reached from root, used or not.
func (f *files) checkReferences(root *node) error {
	var pending []*node
	seen := map[uintptr]bool{}
	note := func(n *node) {
		if reference(n) != "" {
			pending = append(pending, n)
		}
	}
	walk(root, seen, note)
	for i := 0; i < len(pending); i++ {
		target, err := f.target(pending[i])
		if err == nil {
			_, err = f.follow(target)
		}
		if err != nil {
			return err
		}
		walk(target, seen, note)
	}
	return nil
}

// follow returns what a chain of references ends in; for any other node, the node.
func (f *files) follow(start *node) (*node, error) {
	const longestChain = 100
	n := start
	for range longestChain {
		if reference(n) == "" {
			return n, nil
		}
		var err error
		if n, err = f.target(n); err != nil {
			return nil, err
		}
	}
	return nil, unresolved(start, errors.New("it leads only to other references"))
}

func unresolved(n *node, why error) error {
	if failure, ok := errors.AsType[*fs.PathError](why); ok {
		why = failure.Err
	}
	return fmt.Errorf("%s: the $ref %q cannot be resolved: %w", n, wording.Clip(reference(n), 300), why)
}

// target returns what the node's reference points to.
func (f *files) target(n *node) (*node, error) {
	address, fragment, _ := strings.Cut(reference(n), "#")
	root, err := f.document(n.file, address)
	if err != nil {
		return nil, unresolved(n, err)
	}
	// Inside a schema with an $id, a pointer starts at that schema.
	for scope := n; scope != nil && address == ""; scope = scope.parent {
		if _, named := scope.object()["$id"].(string); named {
			if found := lookUp(scope, fragment); found != nil {
				return found, nil
			}
		}
	}
	if found := lookUp(root, fragment); found != nil {
		return found, nil
	}
	return nil, unresolved(n, errors.New("nothing is there"))
}

func (f *files) document(from *file, address string) (*node, error) {
	if address == "" {
		return from.root, nil
	}
	if named := from.names[address]; named != nil {
		return named, nil
	}
	link, err := url.Parse(address)
	if err != nil || link.Scheme != "" || link.Host != "" {
		return nil, errors.New("a URL is never fetched; bundle the spec into one file")
	}
	name := path.Join(path.Dir(from.path), link.Path)
	if path.IsAbs(link.Path) || !fs.ValidPath(name) {
		return nil, errors.New("the path must be relative, and stay among the files that were given")
	}
	opened, err := f.open(name)
	if err != nil {
		return nil, err
	}
	return opened.root, nil
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func lookUp(root *node, fragment string) *node {
	if plain, err := url.PathUnescape(fragment); err == nil {
		fragment = plain
	}
	keys := strings.Split(fragment, "/")
	if keys[0] != "" {
		return root.file.names["#"+fragment]
	}
	n := root
	for _, key := range keys[1:] {
		n = n.at(pointerEscapes.Replace(key))
	}
	if n.value == nil {
		return nil
	}
	return n
}
