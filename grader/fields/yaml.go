package fields

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v3"
)

// Bounds on a YAML document with its aliases written out. The library's own guard counts nodes
// only, so it lets one long string be repeated without end.
const (
	maxYAMLNodes = 20_000
	maxYAMLBytes = 1 << 20
	maxYAMLDepth = 32
)

var errLargeYAML = Invalid("", fmt.Sprintf("it is too large or too deeply nested, with its aliases written out; the limits are %s values, %s and %d levels",
	humanize.Comma(maxYAMLNodes), humanize.IBytes(maxYAMLBytes), maxYAMLDepth))

// CountDelimiters counts what can announce a value in YAML or JSON, whatever its line ends: commas, colons,
// opening brackets, question marks and the dashes of lists. None announces more than three.
func CountDelimiters(text []byte) (delimiters int) {
	for i, c := range text {
		switch c {
		case ',', ':', '[', '{', '?':
			delimiters++
		case '-':
			if inWord := i+1 < len(text) && '!' <= text[i+1] && text[i+1] <= '~'; !inWord {
				delimiters++
			}
		}
	}
	return delimiters
}

// yamlToJSON converts one YAML document. Every error is an Errors.
func yamlToJSON(text []byte) ([]byte, error) {
	// Parsing comes before the nodes can be counted. Comments and texts hold delimiters too.
	if CountDelimiters(text) > 3*maxYAMLNodes {
		return nil, errLargeYAML
	}
	root, err := onlyDocument(text)
	if err != nil {
		return nil, err
	}
	if err := WalkYAML(root, new(yamlChecker).visit); err != nil {
		return nil, err
	}
	var tree any
	if err := root.Decode(&tree); err != nil {
		return nil, brokenYAML(err)
	}
	converted, err := json.Marshal(tree)
	if err != nil {
		return nil, Invalid("", "it holds a value that JSON cannot express")
	}
	return converted, nil
}

// onlyDocument passes over empty documents, such as the one after a closing ---.
func onlyDocument(text []byte) (root *yaml.Node, err error) {
	dec := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		switch err := dec.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, Invalid("", "it is empty; write {} for the defaults")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, brokenYAML(err)
		case len(document.Content) == 0 || document.Content[0].ShortTag() == "!!null":
		case root != nil:
			return nil, Invalid("", "it holds more than one YAML document")
		default:
			root = document.Content[0]
		}
	}
}

func brokenYAML(err error) error {
	return Invalid("", "broken YAML: "+strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml:")), " "))
}

// yamlChecker finds what JSON cannot hold while it still knows the path of the field.
type yamlChecker struct {
	nodes, bytes int
	// keys holds, for each depth, the keys so far of the mapping that is open there.
	keys [maxYAMLDepth + 1]map[string]bool
}

func (c *yamlChecker) visit(node *yaml.Node, path []string, isKey bool) error {
	c.nodes, c.bytes = c.nodes+1, c.bytes+len(node.Value)
	var number float64
	switch tag, depth := node.ShortTag(), len(path); {
	case c.nodes > maxYAMLNodes || c.bytes > maxYAMLBytes || depth > maxYAMLDepth:
		return errLargeYAML
	case isKey && (node.Kind != yaml.ScalarNode || tag != "!!str" && tag != "!!merge"):
		return Invalid(strings.Join(path, "."), "a key must be text")
	case isKey && c.keys[depth-1][node.Value]:
		return Invalid(strings.Join(path, "."), "is given twice")
	case isKey:
		c.keys[depth-1][node.Value] = true
	case node.Kind == yaml.MappingNode:
		c.keys[depth] = map[string]bool{}
	case tag == "!!float" && node.Decode(&number) == nil && (math.IsNaN(number) || math.IsInf(number, 0)):
		return Invalid(strings.Join(path, "."), "must be a finite number")
	}
	return nil
}

// WalkYAML calls visit for each key and value of a document, in order and with its aliases written
// out. Path holds the keys and indexes that lead to the node, and is valid during the call.
// An alias may hold itself, so visit must bound both the depth and the number of nodes.
func WalkYAML(root *yaml.Node, visit func(node *yaml.Node, path []string, isKey bool) error) error {
	var path []string
	var walk func(*yaml.Node) error
	walk = func(node *yaml.Node) error {
		err := visit(node, path, false)
		if err == nil && node.Kind == yaml.AliasNode {
			return walk(node.Alias)
		}
		for i := 0; i < len(node.Content) && err == nil; i++ {
			if node.Kind == yaml.MappingNode {
				key := cmp.Or(node.Content[i].Alias, node.Content[i])
				path = append(path, key.Value)
				err = visit(key, path, true)
				i++
			} else {
				path = append(path, strconv.Itoa(i))
			}
			if err == nil {
				err = walk(node.Content[i])
			}
			path = path[:len(path)-1]
		}
		return err
	}
	return walk(root)
}
