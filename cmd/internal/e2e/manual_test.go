package e2e

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"shipgrade/cmd/internal/cli"
	"shipgrade/cmd/internal/clitest"
)

var (
	codeBlock  = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	inlineCode = regexp.MustCompile("`([^`]+)`")
)

// manual returns the README and the pages under docs, by path.
func manual(t *testing.T) map[string]string {
	paths, err := filepath.Glob("../../docs/*.md")
	clitest.Check(t, err)
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		pages[path] = clitest.Read(t, path)
	}
	return pages
}

// anchors returns the ids that GitHub gives to a page's headings.
func anchors(page string) (ids []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.+)`).FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		ids = append(ids, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return ids
}

func TestEveryLinkInTheManualResolves(t *testing.T) {
	relativeLink := regexp.MustCompile(`\]\(([^):]+)\)`)
	for path, page := range manual(t) {
		for _, link := range relativeLink.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
			file, anchor, _ := strings.Cut(link[1], "#")
			target := page
			if file != "" {
				target = clitest.Read(t, filepath.Join(filepath.Dir(path), file))
			}
			if anchor != "" && !slices.Contains(anchors(target), anchor) {
				t.Errorf("%s links to %s, which is no heading", path, link[1])
			}
		}
	}
}

// invocations returns the words after each "shipgrade" in a page's code, up to the end of that command.
func invocations(page string) (all [][]string) {
	var code []string
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		code = append(code, strings.ReplaceAll(block[2], "\\\n", " "))
	}
	for _, span := range inlineCode.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		code = append(code, strings.ReplaceAll(span[1], "\n", " "))
	}
	command := regexp.MustCompile(`(?m)(?:^ *(?:- (?:run: )?)?|\$\(|bin/|docker exec \w+ )shipgrade ([a-z][^\n|#)]*)`)
	for _, match := range command.FindAllStringSubmatch(strings.Join(code, "\n"), -1) {
		all = append(all, strings.Fields(match[1]))
	}
	return all
}

func TestTheParserKnowsEveryCommandAndFlagInTheManual(t *testing.T) {
	root, seen := kong.Must(&cli.Commands{}).Model.Node, 0
	for path, page := range manual(t) {
		for _, words := range invocations(page) {
			seen++
			node := root
			for _, word := range words {
				if word == "--" { // the test command follows
					break
				}
				name, isFlag := strings.CutPrefix(word, "--")
				known := true
				if isFlag {
					known = slices.ContainsFunc(slices.Concat(node.AllFlags(false)...), func(f *kong.Flag) bool { return f.Name == name })
				} else if i := slices.IndexFunc(node.Children, func(n *kong.Node) bool { return n.Name == word }); i >= 0 {
					node = node.Children[i]
				} else {
					known = len(node.Children) == 0
				}
				if !known {
					t.Errorf("%s: %q is unknown in: shipgrade %s", path, word, strings.Join(words, " "))
				}
			}
		}
	}
	if seen < 40 {
		t.Errorf("only %d commands were found in the manual", seen)
	}
}
