package openapi

import (
	"iter"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"shipgrade/grader/wording"
)

// node is a place in one of a spec's files. Where nothing is, its value is nil.
type node struct {
	value  any
	key    string
	parent *node
	file   *file
}

func (n *node) at(key string) *node {
	child := &node{key: key, parent: n, file: n.file}
	switch value := n.value.(type) {
	case object:
		child.value = value[key]
	case []any:
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(value) {
			child.value = value[i]
		}
	}
	return child
}

// children yields an object's members in the order of their keys, or a list's items.
func (n *node) children() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for _, key := range slices.Sorted(maps.Keys(n.object())) {
			if !yield(n.at(key)) {
				return
			}
		}
		for i, item := range n.list() {
			if !yield(&node{item, strconv.Itoa(i), n, n.file}) {
				return
			}
		}
	}
}

func (n *node) object() object {
	members, _ := n.value.(object)
	return members
}

func (n *node) list() []any {
	items, _ := n.value.([]any)
	return items
}

// text also takes a number, since YAML makes one of "version: 1.0".
func (n *node) text() string {
	switch value := n.value.(type) {
	case string:
		return value
	case number:
		return string(value)
	}
	return ""
}

// is reports whether the member is true.
func (n *node) is(key string) bool {
	flag, _ := n.object()[key].(bool)
	return flag
}

// identity is the same for every way to reach one object, and 0 for any other value.
func (n *node) identity() uintptr { return reflect.ValueOf(n.object()).Pointer() }

// String names the place for a message: "paths./orders.get".
func (n *node) String() string {
	var keys []string
	for at := n; at.parent != nil; at = at.parent {
		keys = append(keys, wording.Clip(at.key, 100))
	}
	slices.Reverse(keys)
	place := wording.Clip(strings.Join(keys, "."), 400)
	if n.file.main {
		return place
	}
	return strings.TrimSpace(n.file.path[strings.LastIndexByte(n.file.path, '/')+1:] + " " + place)
}
