package openapi

import (
	"net/url"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
)

// rawValues holds the texts of one place of a call by name. They are still percent-encoded, since an
// encoded delimiter is not one.
type rawValues map[string][]string

// splitPairs reads "a=1&b=2", and decodes the names by unescape.
func splitPairs(text, separator string, unescape func(string) (string, error)) rawValues {
	pairs := rawValues{}
	for pair := range strings.SplitSeq(text, separator) {
		if name, value, _ := strings.Cut(pair, "="); name != "" {
			name = decoded(name, unescape)
			pairs[name] = append(pairs[name], value)
		}
	}
	return pairs
}

func formPairs(text string) rawValues { return splitPairs(text, "&", url.QueryUnescape) }

// matrixPairs returns the ;parameters of all of a path's segments.
func matrixPairs(path string) rawValues {
	var pairs []string
	for segment := range strings.SplitSeq(path, "/") {
		_, parameters, _ := strings.Cut(segment, ";")
		pairs = append(pairs, parameters)
	}
	return splitPairs(strings.Join(pairs, ";"), ";", url.PathUnescape)
}

// cookiePairs returns the cookies as a parameter sees them: exploded in the style form, its items
// or members may share one cookie, with & between them.
func (p *parameter) cookiePairs(m *evidence.Message) rawValues {
	cookies := rawValues(m.Cookies())
	if p.style != "form" || !p.explode || p.mediaType != "" || !p.shape.isCompound() {
		return cookies
	}
	var pairs []string
	for _, name := range sortedKeys(cookies) {
		for _, value := range cookies[name] {
			if !p.taken(name) {
				pairs = append(pairs, name+"="+value)
			}
		}
	}
	return splitPairs(strings.Join(pairs, "&"), "&", url.PathUnescape)
}

// decoded leaves a text with a stray % as it is.
func decoded(text string, unescape func(string) (string, error)) string {
	if plain, err := unescape(text); err == nil {
		return plain
	}
	return text
}

// parseMode settles what the text of a parameter leaves open. It has a bit for each choice.
type parseMode uint8

const (
	// asText takes 7 or true as a string where the schema may mean either.
	asText parseMode = 1 << iota
	// otherSplit takes a text with no bare delimiter as one item, and a label's dots as delimiters.
	otherSplit
	// otherEscapes is the other way in which clients encode the place: see unescape.
	otherEscapes
	// parseModes is their number. The likeliest is 0.
	parseModes
)

func (r parseMode) has(choice parseMode) bool { return r&choice != 0 }

// decoder reads a parameter in one way.
type decoder struct {
	*parameter
	parseMode
}

// malformed is the value of a text that is not written as its parameter says. It says how.
type malformed string

// unparsed stands for a document that is not read. It is present, and breaks no rule.
type unparsed struct{}

func (d decoder) unescape(text string) string {
	switch other := d.has(otherEscapes); {
	case d.in == inMultipart, d.style == "cookie", d.in == "header" && !other:
		return text
	case d.in == "cookie" && other, (d.in == "query" || d.in == inForm) && (!d.allowReserved || !other):
		return decoded(text, url.QueryUnescape) // + is a space
	}
	return decoded(text, url.PathUnescape)
}

func (d decoder) scalar(s shape, text string) any { return s.scalar(d.unescape(text), d.has(asText)) }

// read returns the value of the parameter among the texts of its place, and whether it was given.
func (d decoder) read(place rawValues) (value any, given bool) {
	texts := place[d.name]
	switch {
	case d.spreads() && (len(texts) == 0 || !d.shape.allowsScalar()):
		members := d.spread(place)
		return d.nested(d.shape, members), len(members.children) > 0
	case len(texts) == 0:
		if d.style != "deepObject" && d.in != inForm && d.in != inMultipart {
			return nil, false
		}
		members := parseBrackets(place, func(name string) bool { return name == d.name }).children[d.name]
		return d.nested(d.shape, members), members != nil
	case d.mediaType != "":
		return d.document(d.shape, texts[0]), true
	case d.style == "label" && !d.dotInRoute:
		text, dotted := strings.CutPrefix(texts[0], ".")
		if !dotted {
			return malformed("does not start with the dot of the style label"), true
		}
		texts = []string{text}
	}
	return d.decode(texts), true
}

// spread gathers the members of an object that stand beside the other parameters.
func (d decoder) spread(place rawValues) *bracketTree {
	return parseBrackets(place, func(name string) bool { return d.shape.names(name) || d.shape.takesAnyKey() && !d.taken(name) })
}

// document reads a text of the parameter's media type.
func (d decoder) document(s shape, text string) any {
	text = d.unescape(text)
	switch {
	case isJSON(d.mediaType):
		tree, err := parseJSON([]byte(text))
		if err != nil {
			return malformed("is not valid JSON")
		}
		return tree
	case d.mediaType == formType:
		fields := decoder{&parameter{in: inForm}, d.parseMode}
		return fields.nested(s, parseBrackets(formPairs(text), func(string) bool { return true }))
	case s.isCompound():
		return unparsed{}
	}
	return s.scalar(text, d.has(asText))
}

func (d decoder) decode(texts []string) any {
	switch s := d.shape; {
	case len(texts) == 1 && d.has(otherSplit) && s.allowsScalar():
	case s.isArray() && d.repeats():
		return d.nested(s, &bracketTree{texts: texts})
	case s.isArray():
		items := []any{}
		for i, item := range d.split(texts) {
			items = append(items, s.item(i).scalar(item, d.has(asText)))
		}
		return items
	case s.isObject() && !d.repeats():
		return d.members(d.split(texts))
	}
	return d.scalar(d.shape, texts[0])
}

// members reads the words "a=1" and "b=2" of an exploded object, or else "a", "1", "b" and "2".
func (d decoder) members(words []string) any {
	if d.explode {
		words = d.keysAndValues(words)
	}
	if len(words)%2 != 0 {
		return malformed("is not an object in the style " + d.style)
	}
	members := object{}
	for pair := range slices.Chunk(words, 2) {
		members[pair[0]] = d.shape.member(pair[0]).scalar(pair[1], d.has(asText))
	}
	return members
}

// keysAndValues takes a word with no = as the rest of the value before it, as in .price=1.5.
func (d decoder) keysAndValues(pairs []string) (words []string) {
	for i := 0; i < len(pairs); {
		end := i + 1
		for end < len(pairs) && !strings.Contains(pairs[end], "=") {
			end++
		}
		words, i = append(words, strings.SplitN(strings.Join(pairs[i:end], d.delimiter()), "=", 2)...), end
	}
	return words
}

func (d decoder) delimiter() string {
	switch {
	case d.style == "spaceDelimited":
		return " "
	case d.style == "pipeDelimited":
		return "|"
	case d.style == "label" && (d.explode || d.has(otherSplit)): // as OpenAPI had it before 3.0.4
		return "."
	}
	return ","
}

// split returns the decoded words of a list or an object. Many clients encode the delimiter too,
// so an encoded one counts in a text that has no bare one.
func (d decoder) split(texts []string) (words []string) {
	delimiter := d.delimiter()
	for _, text := range texts {
		// Of the delimiters, a space and a pipe have no bare form in a URL.
		asSent := delimiter != " " && delimiter != "|" && d.has(otherSplit) || strings.Contains(text, delimiter)
		if !asSent {
			text = d.unescape(text)
		}
		if text == "" {
			continue
		}
		for word := range strings.SplitSeq(text, delimiter) {
			if asSent {
				word = d.unescape(word)
			}
			words = append(words, strings.TrimSpace(word))
		}
	}
	return words
}
