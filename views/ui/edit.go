package ui

import (
	"maps"
	"net/url"
	"slices"

	"shipgrade/grader/wording"
)

// shownField holds, as a query string, the stored values that a form was opened on.
const shownField = "shown"

// EditOf returns the form that edits stored values, with any that were typed on top. It must render Shown.
func EditOf(stored, typed url.Values) Form {
	values := maps.Clone(stored)
	maps.Copy(values, typed)
	values.Set(shownField, stored.Encode())
	return Form{Values: values}
}

// KeepChanged drops the fields of an edit that are as they were shown. It words those of the rest that
// someone else has changed to another value by now, if there are any.
func (f Form) KeepChanged(now url.Values) string {
	var clashes []string
	shown, _ := url.ParseQuery(f.Get(shownField))
	for _, name := range slices.Sorted(maps.Keys(shown)) {
		switch was, is := shown.Get(name), now.Get(name); {
		case !f.Values.Has(name) || f.Get(name) == was:
			f.Values.Del(name)
		case is != was && is != f.Get(name):
			clashes = append(clashes, "the "+fieldWords(name)+" to “"+is+"”")
		}
	}
	return wording.List(clashes)
}
