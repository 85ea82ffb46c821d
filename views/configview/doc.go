// Package configview renders the list of test configs, a config as YAML or JSON, and its history. It also has
// the heading and tabs that those pages share with the editor, which is package configform.
package configview
