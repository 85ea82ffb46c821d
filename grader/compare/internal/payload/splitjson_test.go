package payload

import (
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// decoded is the next value of valid JSON as the library reads it.
func decoded(d *jsontext.Decoder) Value {
	token, _ := d.ReadToken()
	switch token.Kind() {
	case '"':
		return Value{Kind: Text, Text: token.String()}
	case '0':
		return Value{Kind: Number, Text: PlainNumber(token.String())}
	case 'n':
		return Value{Kind: null, Text: token.String()}
	case 't', 'f':
		return Value{Kind: boolean, Text: token.String()}
	}
	v := Value{Kind: List}
	if token.Kind() == '{' {
		v.Kind = Object
	}
	for d.PeekKind() != '}' && d.PeekKind() != ']' {
		key := ""
		if v.Kind == Object {
			key = decoded(d).Text
		}
		v.Items = append(v.Items, decoded(d))
		v.Items[len(v.Items)-1].Key = key
	}
	_, _ = d.ReadToken()
	return v
}

func FuzzJSONIsSplitAsTheLibraryReadsIt(f *testing.F) {
	for _, seed := range []string{
		`1.50`, ` "a" `, "null\n", `{}`, `[[],{},[{}]]`, `{"a":1,"a":[true,false,null,-0,1e3],"":{"b" : ":"}}`,
		`["a\"b\\","\u00e9\ud83d\ude00",{"k\"\\" :"]"}]`, "{\t\"a\"\r\n:\n[ 1 , 2 ] }", `{"a":1} 2`, `[1,`, `"\ud800"`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, repeats := Parse(text, ""), jsontext.AllowDuplicateNames(true)
		if !jsontext.Value(text).IsValid(repeats) {
			if got.Kind != Empty && got.Kind < Document {
				t.Errorf("it is no JSON, but was read as %v", got)
			}
		} else if want := decoded(jsontext.NewDecoder(strings.NewReader(text), repeats)); !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
