package fields

import (
	"bytes"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// DecodeDocument reads a small document that a person wrote, in JSON or YAML, as strictly as
// DecodeJSON. An empty string where an optional number belongs leaves the number unset.
func DecodeDocument[T any](text []byte, dst *T) error {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	if err != nil {
		return Invalid("", err.Error())
	}
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		if text, err = yamlToJSON(text); err != nil {
			return err
		}
	}
	return DecodeJSON(bytes.NewReader(text), dst, json.WithUnmarshalers(json.UnmarshalFromFunc(optionalNumber)))
}

func optionalNumber(dec *jsontext.Decoder, _ **float64) error {
	if dec.PeekKind() != '"' {
		return errors.ErrUnsupported
	}
	token, err := dec.ReadToken()
	if err == nil && token.String() != "" {
		return errors.New("not a number")
	}
	return err
}

// EncodeJSON writes a document for people to read, with its keys in a stable order.
func EncodeJSON[T any](value T) (string, error) {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "))
	return string(text) + "\n", err
}

// EncodeYAML is EncodeJSON in block-style YAML.
func EncodeYAML[T any](value T) (string, error) {
	text, err := EncodeJSON(value)
	if err != nil {
		return "", err
	}
	var tree yaml.Node
	if err := yaml.Unmarshal([]byte(text), &tree); err != nil {
		return "", err
	}
	dropStyle(&tree)
	var out strings.Builder
	enc := yaml.NewEncoder(&out)
	enc.SetIndent(2)
	err = errors.Join(enc.Encode(&tree), enc.Close())
	return out.String(), err
}

func dropStyle(node *yaml.Node) {
	node.Style = 0
	for _, child := range node.Content {
		dropStyle(child)
	}
}
