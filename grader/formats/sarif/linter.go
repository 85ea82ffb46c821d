package sarif

import (
	"regexp"
	"strings"
	"unicode"
)

// linter is a tool whose rules are about style and plain mistakes, unless they say otherwise.
type linter struct {
	// names are those of its driver, in lower case and with only their letters.
	names *regexp.Regexp
	// security matches the ids of those security rules and plugins that carry no mark of it. It may be nil.
	security *regexp.Regexp
	// unparsed matches the ids of results which say that code could not be checked. It may be nil.
	unparsed *regexp.Regexp
}

// securityWords mark a rule of any linter as one about security, in its id, tags or category.
var securityWords = regexp.MustCompile(`(?i)secur|secret|vulnerab|owasp|\bcwe\b|xss|csrf|(?:sql|command|code|shell|template)[-_ ]?injection|credential|password`)

var linters = []linter{
	{
		names:    regexp.MustCompile(`^golangci(?:lint)?$`),
		security: regexp.MustCompile(`^(?:gosec|gas|bidichk|G\d{3})\b`),
		unparsed: regexp.MustCompile(`^typecheck$`),
	},
	{
		names:    regexp.MustCompile(`^(?:ruff|flake|pylint)$`),
		security: regexp.MustCompile(`^(?:S\d{3}|DUO\d{3}|PLE2502|E2502|W012[23]|eval-used|exec-used|bidirectional-unicode)$`),
		unparsed: regexp.MustCompile(`^(?:invalid-syntax|syntax-error|E999|E902|E0001|F000[12])$`),
	},
	{
		names: regexp.MustCompile(`^(?:eslint|oxlint|biome|tslint|standard|xo)$`),
		security: regexp.MustCompile(`no-(?:implied-)?eval|no-new-func|no-script-url|no-danger|no-v-html|no-at-html|no-target-blank` +
			`|no-unsanitized|microsoft/sdl|redos|slow-regex|super-linear|no-hardcoded|no-weak-|no-clear-text|sql-queries|os-command|code-eval`),
		unparsed: regexp.MustCompile(`^parse$`),
	},
	{names: regexp.MustCompile(`^hadolint$`), security: regexp.MustCompile(`^DL300[24]$`), unparsed: regexp.MustCompile(`^DL1000$`)},
	{names: regexp.MustCompile(`^shellcheck$`), security: regexp.MustCompile(`^(?:SC)?2156$`), unparsed: regexp.MustCompile(`^(?:SC)?107[23]$`)},
	{names: regexp.MustCompile(`^actionlint$`), security: regexp.MustCompile(`^(?:expression|permissions)$`)},
	{names: regexp.MustCompile(`^ansiblelint$`), security: regexp.MustCompile(`^risky-(?:file-permissions|octal)`), unparsed: regexp.MustCompile(`^(?:load-failure|parser-error|internal-error)`)},
	{names: regexp.MustCompile(`^(?:spotbugs|findbugs)$`), security: regexp.MustCompile(`findsecbugs|^(?:SQL|PT|HRS|XXE)_`)},
	{names: regexp.MustCompile(`^pmd$`), security: regexp.MustCompile(`Crypto|SOQLInjection|CRUDViolation`)},
	{names: regexp.MustCompile(`^clangtidy$`), security: regexp.MustCompile(`^cert-`), unparsed: regexp.MustCompile(`^clang-diagnostic-error$`)},
	{names: regexp.MustCompile(`^microsoftrvisual(?:c|basic)compiler$`), security: regexp.MustCompile(`^(?:CA(?:2[13]|3[01]|5[34])\d\d|SCS\d{4})$`)},
	{names: regexp.MustCompile(`^psalm$`), security: regexp.MustCompile(`^Tainted`)},
	{names: regexp.MustCompile(`^psscriptanalyzer$`), security: regexp.MustCompile(`InvokeExpression|BrokenHash|Unencrypted`)},
	{names: regexp.MustCompile(`^(?:axe(?:core)?|androidlint|checkstyle|(?:cargo)?clippy|credo|detekt|govet|ktlint|markdownlint(?:cli)?|mypy` +
		`|phpcodesniffer|phpcs|phpstan|pyright|revive|rubocop|sqlfluff|staticcheck|stylelint|swiftlint|tflint(?:errors)?|typos|yamllint)$`)},
}

// linterNamed returns nil for a tool that is not known to be a linter.
func linterNamed(driver string) *linter {
	name := strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, driver)
	for i := range linters {
		if linters[i].names.MatchString(name) {
			return &linters[i]
		}
	}
	return nil
}

// isSecurity judges the id of a rule or the name of a plugin. A nil linter knows none.
func (l *linter) isSecurity(id string) bool {
	return l != nil && (securityWords.MatchString(id) || l.security != nil && l.security.MatchString(id))
}

func (l *linter) isUnparsed(id string) bool {
	return l != nil && l.unparsed != nil && l.unparsed.MatchString(id)
}
