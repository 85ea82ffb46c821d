// Package ui holds what the areas of pages share: the layout, forms, tables, lists and wording.
//
// The Frame is who a page is for, and comes in the context. A Form is what was typed and what is wrong with
// it, and a Control is one of its fields. A chip shows one letter, and a strip all the letters of a report. A
// result is a report, a Quality iteration or a rollout result.
package ui
