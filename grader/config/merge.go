package config

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Merge joins two edits of one config. A list keeps what either added and loses what either removed, each
// entry taken whole, so that it never holds a rule that neither wrote. Where both changed one value, mine wins.
// The result may be invalid.
func Merge(base, mine, theirs Config) (merged Config, err error) {
	var texts [3]jsontext.Value
	for i, c := range []Config{base, mine, theirs} {
		c.Readiness.AnyFailureBlocks = append([]string{}, c.Readiness.AnyFailureParts()...) // none written is not none
		if texts[i], err = json.Marshal(c, json.Deterministic(true)); err != nil {
			return merged, err
		}
	}
	err = json.Unmarshal(mergeValues(texts[0], texts[1], texts[2]), &merged)
	merged.Readiness.omitDefaultParts()
	return merged, err
}

// mergeValues takes and returns nil for a value that is left out.
func mergeValues(base, mine, theirs jsontext.Value) jsontext.Value {
	switch kind := cmp.Or(mine.Kind(), theirs.Kind()); {
	case bytes.Equal(mine, base):
		return theirs
	case bytes.Equal(theirs, base):
		return mine
	case kind == '{':
		return mergeAs(mergeObjects, base, mine, theirs)
	case kind == '[':
		return mergeAs(mergeLists, base, mine, theirs)
	}
	return mine
}

func mergeAs[T any](merge func(base, mine, theirs T) T, base, mine, theirs jsontext.Value) jsontext.Value {
	decode := func(text jsontext.Value) (value T) {
		_ = json.Unmarshal(text, &value) // one that is left out is empty
		return value
	}
	text, _ := json.Marshal(merge(decode(base), decode(mine), decode(theirs))) // it is made of valid parts
	return text
}

func mergeObjects(base, mine, theirs map[string]jsontext.Value) map[string]jsontext.Value {
	merged := map[string]jsontext.Value{}
	for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(mine)), maps.Keys(theirs)) {
		if value := mergeValues(base[key], mine[key], theirs[key]); value != nil && string(value) != "{}" {
			merged[key] = value
		}
	}
	return merged
}

func mergeLists(base, mine, theirs []jsontext.Value) []jsontext.Value {
	has := func(list []jsontext.Value, entry jsontext.Value) bool {
		return slices.ContainsFunc(list, func(other jsontext.Value) bool { return bytes.Equal(other, entry) })
	}
	merged := slices.DeleteFunc(slices.Clone(mine), func(entry jsontext.Value) bool { return has(base, entry) && !has(theirs, entry) })
	for i, entry := range theirs {
		if !has(base, entry) && !has(mine, entry) {
			merged = slices.Insert(merged, min(i, len(merged)), entry)
		}
	}
	return merged
}
