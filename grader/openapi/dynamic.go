package openapi

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// dynamicScope holds, for each $dynamicAnchor on the way to a schema, the outermost schema that has it.
// A schema is translated once for each scope that it is reached in.
type dynamicScope struct {
	anchors map[string]*node
	// inner holds the scopes that add to this one, by the schema that adds.
	inner map[uintptr]*dynamicScope
}

const maxDynamicScopes = 1000

// enter returns the current scope with the anchors that a schema and its $defs add.
func (l *loader) enter(n *node) *dynamicScope {
	if known := l.scope.inner[n.identity()]; known != nil {
		return known
	}
	added := map[string]*node{}
	for _, owner := range slices.AppendSeq([]*node{n}, n.at("$defs").children()) {
		if name := owner.at("$dynamicAnchor").text(); name != "" && l.scope.anchors[name] == nil {
			added[name] = owner
		}
	}
	if len(added) == 0 {
		return l.scope
	}
	l.scopes++
	if l.scopes > maxDynamicScopes {
		l.err = fmt.Errorf("%s: the spec combines its $dynamicAnchors in more than the limit of %d ways", n, maxDynamicScopes)
		return l.scope
	}
	maps.Copy(added, l.scope.anchors)
	inner := &dynamicScope{anchors: added, inner: map[uintptr]*dynamicScope{}}
	l.scope.inner[n.identity()] = inner
	return inner
}

// dynamicTarget returns what the scope makes of a $dynamicRef, given what it would be as a $ref.
func (l *loader) dynamicTarget(n, static *node) *node {
	_, name, _ := strings.Cut(n.at("$dynamicRef").text(), "#")
	if outermost := l.scope.anchors[name]; outermost != nil && static.at("$dynamicAnchor").text() == name {
		return outermost
	}
	return static
}
