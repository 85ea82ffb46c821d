package openapi

import (
	"slices"
	"strings"
)

// discriminator lets a value's tag choose its alternative, since alternatives that rely on one
// often overlap. A value with no known tag is held to the plain oneOf or anyOf.
func (t translation) discriminator() {
	tag := t.in.at("discriminator").at("propertyName").text()
	for _, keyword := range []string{"oneOf", "anyOf"} {
		alternatives, ok := t.out[keyword].([]any)
		if !ok || tag == "" || t.in.at(keyword).list() == nil {
			continue
		}
		tagged := func(values []any) object {
			return object{"type": "object", "required": []any{tag}, "properties": object{tag: object{"enum": values}}}
		}
		rules, _ := t.out["allOf"].([]any)
		var known []any
		for i, alternative := range slices.Collect(t.in.at(keyword).children()) {
			if values := t.tagValues(alternative); values != nil {
				rules, known = append(rules, object{"if": tagged(values), "then": alternatives[i]}), append(known, values...)
			}
		}
		if known != nil {
			t.out["allOf"] = append(rules, object{"if": tagged(known), "else": object{keyword: alternatives}})
			delete(t.out, keyword)
		}
	}
}

// tagValues returns the tags that the mapping gives an alternative, or else its schema's name.
func (t translation) tagValues(alternative *node) (values []any) {
	ref := reference(alternative)
	if ref == "" {
		return nil
	}
	name, mapping := ref[strings.LastIndexByte(ref, '/')+1:], t.in.at("discriminator").at("mapping")
	for entry := range mapping.children() {
		if entry.text() == ref || entry.text() == name {
			values = append(values, entry.key)
		}
	}
	if values == nil && mapping.at(name).value == nil {
		return []any{name}
	}
	return values
}
