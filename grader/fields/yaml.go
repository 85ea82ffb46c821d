package fields

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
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

// Marks counts what can announce a value in YAML or JSON, whatever its line ends: commas, colons,
// opening brackets, question marks and the dashes of lists. None announces more than three.
func Marks(text []byte) (marks int) {
	for i, c := range text {
		switch c {
		case ',', ':', '[', '{', '?':
			marks++
		case '-':
			if inWord := i+1 < len(text) && '!' <= text[i+1] && text[i+1] <= '~'; !inWord {
				marks++
			}
		}
	}
	return marks
}

// yamlToJSON converts one YAML document. Every error is an Errors.
func yamlToJSON(text []byte) ([]byte, error) {
	// Parsing comes before the nodes can be counted. Comments and texts hold marks too.
	if Marks(text) > 3*maxYAMLNodes {
		return nil, errLargeYAML
	}
	root, err := onlyDocument(text)
	if err != nil {
		return nil, err
	}
	if err := new(yamlWalk).check(root, nil); err != nil {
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

// A yamlWalk finds what JSON cannot hold while it still knows the path of the field.
type yamlWalk struct{ nodes, bytes int }

func (w *yamlWalk) check(node *yaml.Node, path []string) error {
	if err := w.count(node, len(path)); err != nil {
		return err
	}
	switch node.Kind {
	case yaml.AliasNode:
		return w.check(node.Alias, path)
	case yaml.MappingNode:
		return w.checkMapping(node, path)
	case yaml.ScalarNode:
		var v float64
		if node.ShortTag() == "!!float" && node.Decode(&v) == nil && (math.IsNaN(v) || math.IsInf(v, 0)) {
			return Invalid(strings.Join(path, "."), "must be a finite number")
		}
	}
	for i, item := range node.Content {
		if err := w.check(item, append(path, strconv.Itoa(i))); err != nil {
			return err
		}
	}
	return nil
}

func (w *yamlWalk) count(node *yaml.Node, depth int) error {
	w.nodes, w.bytes = w.nodes+1, w.bytes+len(node.Value)
	if w.nodes > maxYAMLNodes || w.bytes > maxYAMLBytes || depth > maxYAMLDepth {
		return errLargeYAML
	}
	return nil
}

func (w *yamlWalk) checkMapping(node *yaml.Node, path []string) error {
	seen := map[string]bool{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		if err := w.count(key, len(path)); err != nil {
			return err
		}
		field := slices.Concat(path, []string{key.Value})
		switch tag := key.ShortTag(); {
		case key.Kind != yaml.ScalarNode || tag != "!!str" && tag != "!!merge":
			return Invalid(strings.Join(field, "."), "a key must be text")
		case seen[key.Value]:
			return Invalid(strings.Join(field, "."), "is given twice")
		}
		seen[key.Value] = true
		if err := w.check(value, field); err != nil {
			return err
		}
	}
	return nil
}
