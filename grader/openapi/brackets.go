package openapi

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// bracketTree is a value that is written with brackets in its names, such as order[lines][0][qty]=2.
type bracketTree struct {
	texts    []string
	children map[string]*bracketTree
}

// parseBrackets sorts into a tree the texts whose name, up to its first bracket, is wanted.
func parseBrackets(place rawValues, wanted func(name string) bool) *bracketTree {
	root := &bracketTree{}
	for _, name := range sortedKeys(place) {
		keys := bracketKeys(name)
		if !wanted(keys[0]) {
			continue
		}
		for i, text := range place[name] {
			at := root
			for _, key := range keys {
				at = at.child(cmp.Or(key, strconv.Itoa(i))) // [] is the next item
			}
			at.texts = append(at.texts, text)
		}
	}
	return root
}

func bracketKeys(name string) []string {
	const deepest = 32
	first, rest, _ := strings.Cut(name, "[")
	inner, closed := strings.CutSuffix(rest, "]")
	if !closed || first == "" {
		return []string{name}
	}
	return append([]string{first}, strings.SplitN(inner, "][", deepest)...)
}

func sortedKeys[Value any](m map[string]Value) []string { return slices.Sorted(maps.Keys(m)) }

func (b *bracketTree) child(key string) *bracketTree {
	if b.children == nil {
		b.children = map[string]*bracketTree{}
	}
	if b.children[key] == nil {
		b.children[key] = &bracketTree{}
	}
	return b.children[key]
}

// items returns the tree as a list, and whether it is one: all of its keys are indexes.
func (b *bracketTree) items() (items []*bracketTree, ok bool) {
	for _, text := range b.texts {
		items = append(items, &bracketTree{texts: []string{text}})
	}
	keys := sortedKeys(b.children)
	slices.SortStableFunc(keys, func(a, b string) int { return len(a) - len(b) })
	for _, key := range keys {
		if strings.Trim(key, "0123456789") != "" {
			return nil, false
		}
		items = append(items, b.children[key])
	}
	return items, true
}

// nested reads a tree, which may be nil, as the value that a shape describes.
func (d decoder) nested(s shape, b *bracketTree) any {
	switch {
	case b == nil:
		return nil
	case len(b.children) > 0 || len(b.texts) == 0:
	case len(b.texts) == 1 && d.has(otherSplit) && s.allowsScalar():
		return d.scalar(s, b.texts[0])
	case !s.isArray():
		return d.leaf(s, b.texts)
	}
	if items, ok := b.items(); ok && s.isArray() {
		list := make([]any, len(items))
		for i, item := range items {
			list[i] = d.nested(s.item(i), item)
		}
		return list
	}
	members := object{}
	for key, child := range b.children {
		members[key] = d.nested(s.member(key), child)
	}
	return members
}

// leaf reads a value with no brackets left. An object is then JSON. Of a name that is repeated,
// a text of the wrong type is preferred, so that a good one does not hide it.
func (d decoder) leaf(s shape, texts []string) any {
	if s.isObject() {
		if tree, err := parseJSON([]byte(d.unescape(texts[0]))); err == nil {
			return tree
		}
	}
	for _, text := range texts[1:] {
		if value, stayed := d.scalar(s, text).(string); stayed && !s.isOpen() && !s.allows("string") {
			return value
		}
	}
	return d.scalar(s, texts[0])
}
