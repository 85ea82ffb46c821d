// Package payload takes HTTP messages apart, and knows what ids, tokens, times and secrets look like in them.
//
// A Value is a parsed body, and a Leaf one scalar of a message. A leaf's Location is what it is called (the id of an
// order), and its slot a hash of the path to it. A Word is a part of a leaf's text.
package payload
