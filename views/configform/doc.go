// Package configform is the config editor: it turns a test config into form fields, reads them back into a
// draft, and renders them beside a preview of what the draft would have done to recent results.
//
// A setting is one field, bound to its place in a config and named by its JSON path. The file named for a
// section of the config lists that section's settings, so a new one is a line there.
package configform
