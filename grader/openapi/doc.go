// Package openapi loads OpenAPI 3.0 and 3.1 documents and checks calls against them.
//
// It reads the document itself, so that a mistake costs one keyword and not the whole spec, and
// translates the schemas of both versions to JSON Schema 2020-12 for one validator.
//
// A tree is parsed JSON or YAML, and a node is a place in a spec's tree. A shape is the part of a
// schema that says how to parse a parameter's text. A flaw is one way in which a value breaks its schema.
package openapi
