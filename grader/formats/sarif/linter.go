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

// securityTerms do so as whole words of its id.
var securityTerms = regexp.MustCompile(`\b(?:ssl|tls|x509|certificates?|(?:en|de)?crypt\w*|ciphers?|hashing|md5|sha1|jwt|cors|csp|xxe|ssrf|sqli|cookies?` +
	`|traversal|deserializ\w+|taint\w*|(?:un)?sanitiz\w+|privileges?|privileged|clickjacking|clear ?text|trust (?:all|manager|boundary)|hostname verifier` +
	`|(?:open|unvalidated) redirect|(?:pseudo|predictable) random|weak (?:hash|keys?|random|message)|world (?:read|write?)able` +
	`|(?:ldap|xpath|xml|crlf|header|log|script|el|spel|ognl) injection)\b`)

var (
	wordStart = regexp.MustCompile(`([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])`)
	wordGap   = regexp.MustCompile(`[^a-z\d]+`)
)

// wordsOf turns an id in any style into words in lower case.
func wordsOf(id string) string {
	return wordGap.ReplaceAllString(strings.ToLower(wordStart.ReplaceAllString(id, "$1$3 $2$4")), " ")
}

// sonarSecurity matches the numbers of Sonar's vulnerabilities and hotspots.
const sonarSecurity = `S(?:1313|2053|2068|207[678]|2083|209[12]|2115|2245|2257|2612|2755|3329|3330|3649|4036|442[36]|4433|450[27]|4790|4830|5042|5122|513[15]|514[456]` +
	`|5332|5344|544[35]|554[27]|5659|5693|5753|5766|5773|6418|6444|6781)`

var linters = []linter{
	{
		names:    regexp.MustCompile(`^golangci(?:lint)?$`),
		security: regexp.MustCompile(`^(?:gosec|gas|bidichk|G\d{3})\b`),
		unparsed: regexp.MustCompile(`^typecheck$`),
	},
	{
		names:    regexp.MustCompile(`^(?:ruff|flake|pylint|pyflakes|pycodestyle|pydocstyle)$`),
		security: regexp.MustCompile(`^(?:S\d{3}|DUO\d{3}|PLE2502|E2502|W012[23]|eval-used|exec-used|bidirectional-unicode)$`),
		unparsed: regexp.MustCompile(`^(?:invalid-syntax|syntax-error|E999|E902|E0001|F000[12])$`),
	},
	{
		names: regexp.MustCompile(`^(?:eslint|oxlint|denolint|biome|tslint|standard|xo)$`),
		security: regexp.MustCompile(`no-(?:implied-)?eval|no-new-func|no-script-url|no-danger|no-v-html|no-at-html|no-target-blank` +
			`|no-unsanitized|microsoft/sdl|redos|slow-regex|super-linear|no-hardcoded|no-weak-|no-clear-text|sql-queries|os-command|code-eval` +
			`|sonarjs/(?:aws-|confidential-|content-length|disabled-(?:auto|resource)|dynamically-constructed|file-(?:permissions|uploads)|frame-ancestors|hidden-files` +
			`|link-with-target|no-(?:intrusive|ip-forward|mime-sniff|mixed-content|referrer|unsafe-unzip)|post-message|production-debug|publicly-writable` +
			`|review-blockchain|session-regeneration|unverified-|x-powered-by)`),
		unparsed: regexp.MustCompile(`^parse$`),
	},
	{names: regexp.MustCompile(`^hadolint$`), security: regexp.MustCompile(`^DL300[24]$`), unparsed: regexp.MustCompile(`^DL1000$`)},
	{names: regexp.MustCompile(`^shellcheck$`), security: regexp.MustCompile(`^(?:SC)?2156$`), unparsed: regexp.MustCompile(`^(?:SC)?107[23]$`)},
	{names: regexp.MustCompile(`^actionlint$`), security: regexp.MustCompile(`^(?:expression|permissions)$`)},
	{names: regexp.MustCompile(`^ansiblelint$`), security: regexp.MustCompile(`^risky-(?:file-permissions|octal)`), unparsed: regexp.MustCompile(`^(?:load-failure|parser-error|internal-error)`)},
	{names: regexp.MustCompile(`^(?:spotbugs|findbugs)$`), security: regexp.MustCompile(`findsecbugs|^(?:SQL|PT|HRS|XXE)_`)},
	{names: regexp.MustCompile(`^pmd$`), security: regexp.MustCompile(`Crypto|SOQLInjection|CRUDViolation`)},
	{names: regexp.MustCompile(`^clangtidy$`), security: regexp.MustCompile(`^cert-`), unparsed: regexp.MustCompile(`^clang-diagnostic-error$`)},
	{names: regexp.MustCompile(`^microsoftrvisual(?:c|basic)compiler$`), security: regexp.MustCompile(`^(?:CA(?:2[13]|3[01]|5[34])\d\d|SCS\d{4}|` + sonarSecurity + `)$`)},
	{
		names:    regexp.MustCompile(`^cppcheck$`),
		security: regexp.MustCompile(`(?i)buffer|bounds|overflow|uninit|doublefree|dealloc|dangling|nullpointer|scanf|printf|^cert-`),
		unparsed: regexp.MustCompile(`^(?:syntaxError|internalAstError|internalError|cppcheckError)$`),
	},
	{names: regexp.MustCompile(`^(?:qodana\w*|qd(?:jvm|and|py|js|go|php|net|cpp|clc|ruby|rst)\w?)$`), security: regexp.MustCompile(`SourceToSink`)},
	{names: regexp.MustCompile(`^spectral$`), security: regexp.MustCompile(`^no-(?:eval|script-tags)`), unparsed: regexp.MustCompile(`^parser$`)},
	{names: regexp.MustCompile(`^cfnlint$`), security: regexp.MustCompile(`^W(?:1011|2010|2501|3045)$`), unparsed: regexp.MustCompile(`^E0000$`)},
	{names: regexp.MustCompile(`^psalm$`), security: regexp.MustCompile(`^Tainted`)},
	{names: regexp.MustCompile(`^psscriptanalyzer$`), security: regexp.MustCompile(`InvokeExpression|BrokenHash|Unencrypted`)},
	{names: regexp.MustCompile(`^(?:axe(?:core)?|androidlint|checkstyle|(?:cargo)?clippy|credo|detekt|govet|ktlint|markdownlint(?:cli)?|mypy` +
		`|phpcodesniffer|phpcs|phpstan|pyright|revive|rubocop|sqlfluff|staticcheck|stylelint|swiftlint|tflint(?:errors)?|typos|yamllint` +
		`|black|buf|codespell|cpplint|cspell|dart(?:analyzer?)?|htmlhint|isort|lintr|luacheck|phpmd|prettier|protolint|vale)$`)},
}

// linterNamed returns nil for a tool that is not known to be a linter.
func linterNamed(driver string) *linter {
	driver, _, _ = strings.Cut(driver, "(MegaLinter")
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
	return l != nil && (securityWords.MatchString(id) || securityTerms.MatchString(wordsOf(id)) || l.security != nil && l.security.MatchString(id))
}

func (l *linter) isUnparsed(id string) bool {
	return l != nil && l.unparsed != nil && l.unparsed.MatchString(id)
}
