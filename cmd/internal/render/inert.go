package render

import (
	"regexp"
	"strings"
)

// A runner obeys a line of a job's log that starts with "::", or that has "##[" or "##vso[" anywhere.
var (
	leadingCommand = regexp.MustCompile(`(?m)((?:^|\r)[\s\v\pZ\x{85}]*:):`)
	textCommands   = strings.NewReplacer("##[", "## [", "##vso[", "##vso [")
	jsonCommands   = strings.NewReplacer("##[", `##\u005b`, "##vso[", `##vso\u005b`)
)

// InertText puts a space into whatever a CI runner would take for a command.
func InertText(text string) string {
	return leadingCommand.ReplaceAllString(textCommands.Replace(text), "$1 :")
}

// InertJSON spells the same value so that a CI runner finds no command in it.
func InertJSON(text string) string { return jsonCommands.Replace(text) }
