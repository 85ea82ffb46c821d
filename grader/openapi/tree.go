package openapi

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"shipgrade/grader/fields"
)

// A tree is parsed JSON: an object, a []any, a string, a number, a bool or nil.
type (
	object = map[string]any
	// number keeps its digits, so that a 64-bit id still compares equal to itself.
	number = stdjson.Number
)

const (
	maxDepth = 500
	// maxYAMLValues bounds a document with its aliases written out.
	maxYAMLValues = 10_000_000
	// maxDelimiters bounds all files of a spec before they are parsed, which takes hundreds of bytes for each value.
	maxDelimiters = 3_000_000
)

var (
	errTooDeep       = fmt.Errorf("the nesting is deeper than the limit of %d levels", maxDepth)
	errTooManyValues = errors.New("it holds more than the limit of three million values")
)

// A delimiterBudget counts the delimiters in the files of one spec.
type delimiterBudget struct{ delimiters int }

func (b *delimiterBudget) spend(text []byte) error {
	b.delimiters += fields.CountDelimiters(text)
	if b.delimiters > maxDelimiters {
		return errors.New("the spec holds more than the limit of three million commas, colons, brackets and list items, where those of YAML count twice")
	}
	return nil
}

// parse reads a JSON or YAML document.
func (b *delimiterBudget) parse(text []byte) (any, error) {
	if err := b.spend(text); err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return b.parseYAML(text)
	}
	tree, err := parseJSON(text)
	syntax, broken := errors.AsType[*jsontext.SyntacticError](err)
	if !broken {
		return tree, err
	}
	if tree, err := b.parseYAML(text); err == nil { // YAML may start with a brace too
		return tree, nil
	}
	line := 1 + bytes.Count(text[:min(int(syntax.ByteOffset), len(text))], []byte("\n"))
	return nil, fmt.Errorf("line %d: broken JSON: %w", line, syntax.Err)
}

// jsonParser builds a tree within the limits on its values and their nesting.
type jsonParser struct {
	*jsontext.Decoder
	values int
}

func parseJSON(text []byte) (any, error) {
	p := &jsonParser{Decoder: jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	tree, err := p.value()
	if err != nil {
		return nil, err
	}
	if _, err := p.ReadToken(); err != io.EOF { //nolint:errorlint // a wrapped one is a second value, cut short
		return nil, &jsontext.SyntacticError{ByteOffset: p.InputOffset(), Err: errors.New("more text follows the value")}
	}
	return tree, nil
}

func (p *jsonParser) value() (any, error) {
	token, err := p.ReadToken()
	p.values++
	switch {
	case err != nil:
		return nil, err
	case p.values > maxDelimiters:
		return nil, errTooManyValues
	case p.StackDepth() > maxDepth:
		return nil, errTooDeep
	}
	switch token.Kind() {
	case '{':
		return p.object()
	case '[':
		return p.list()
	case '"':
		return token.String(), nil
	case '0':
		return boundedNumber(token.String()), nil
	case 'n':
		return nil, nil
	}
	return token.Bool(), nil
}

func (p *jsonParser) object() (any, error) {
	members := object{}
	for p.PeekKind() != '}' {
		name, err := p.ReadToken()
		if err != nil {
			return nil, err
		}
		key := name.String()
		if members[key], err = p.value(); err != nil {
			return nil, err
		}
	}
	_, err := p.ReadToken()
	return members, err
}

func (p *jsonParser) list() (any, error) {
	items := make([]any, 0, 4)
	for p.PeekKind() != ']' {
		item, err := p.value()
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := p.ReadToken()
	return items, err
}

// boundedNumber rounds a JSON number such as 1e999999, which exact arithmetic could not afford.
func boundedNumber(digits string) number {
	const longest = 100
	if len(digits) <= longest && !strings.ContainsAny(digits, "eE") {
		return number(digits)
	}
	value, _ := strconv.ParseFloat(digits, 64)
	return number(strconv.FormatFloat(max(-math.MaxFloat64, min(value, math.MaxFloat64)), 'f', -1, 64))
}

func isJSONNumber(text string) bool {
	value := jsontext.Value(text)
	return value.Kind() == '0' && value.IsValid() && strings.TrimSpace(text) == text
}

// parseYAML spends a second time, since the library first makes a node of every key and value.
func (b *delimiterBudget) parseYAML(text []byte) (any, error) {
	if err := b.spend(text); err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, errors.New("broken YAML: " + strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if len(document.Content) == 0 {
		return nil, errors.New("it is empty")
	}
	values := 0
	err := fields.WalkYAML(document.Content[0], func(n *yaml.Node, path []string, isKey bool) error {
		if !isKey {
			values++
		}
		switch {
		case values > maxYAMLValues:
			return fmt.Errorf("line %d: with its aliases written out, it holds more than the limit of ten million values", n.Line)
		case len(path) > maxDepth && !isKey:
			return fmt.Errorf("line %d: %w", n.Line, errTooDeep)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return yamlAnchors{}.tree(document.Content[0]), nil
}

// yamlAnchors holds the tree of each anchored node, whose memory its aliases share.
type yamlAnchors map[*yaml.Node]any

// tree converts a node that holds no cycle. It empties the nodes that it has read, so that the tree takes their room.
func (a yamlAnchors) tree(n *yaml.Node) any {
	tree, converted := a[n]
	switch {
	case converted:
	case n.Kind == yaml.AliasNode:
		tree = a.tree(n.Alias)
	case n.Kind == yaml.MappingNode:
		tree = a.mapping(n)
	case n.Kind == yaml.SequenceNode:
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			items[i] = a.tree(item)
		}
		tree = items
	default:
		tree = yamlScalar(n)
	}
	n.Content = nil
	if n.Anchor != "" {
		a[n] = tree
	}
	return tree
}

// mapping takes every key as text, so 200 is "200".
func (a yamlAnchors) mapping(n *yaml.Node) object {
	members := make(object, len(n.Content)/2)
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], a.tree(pair[1])
		switch {
		case key.Kind == yaml.AliasNode:
			members[key.Alias.Value] = value
		case key.ShortTag() == "!!merge":
			merge(members, value)
		default:
			members[key.Value] = value
		}
	}
	return members
}

func merge(into object, from any) {
	switch from := from.(type) {
	case []any:
		for _, each := range from {
			merge(into, each)
		}
	case object:
		for key, value := range from {
			if _, given := into[key]; !given {
				into[key] = value
			}
		}
	}
}

// yamlScalar leaves as text what JSON has no type for, such as a date.
func yamlScalar(n *yaml.Node) any {
	switch n.ShortTag() {
	case "!!null":
		return nil
	case "!!bool":
		return strings.EqualFold(n.Value, "true")
	case "!!int", "!!float":
		if isJSONNumber(n.Value) {
			return boundedNumber(n.Value)
		}
		var value float64
		if n.Decode(&value) == nil && !math.IsInf(value, 0) && !math.IsNaN(value) {
			return number(strconv.FormatFloat(value, 'f', -1, 64))
		}
	}
	return n.Value
}
