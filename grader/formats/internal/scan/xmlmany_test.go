package scan

import (
	"encoding/xml"
	"io"
	"strings"
	"testing"

	"shipgrade/grader/testkit"
)

func FuzzPlainElementsReadAsTheDecoderReadsThem(f *testing.F) {
	f.Add(`<a/> <b c="d" e="é"/>` + "\n\t" + `<b /><b c="1>2"/><b c="/>"/><b c='d'/><b c="&lt;"/><B/><b:c/>` + "\r\n<b/>text<b/><b></b><b/>")
	f.Add(strings.Repeat("\n  "+`<testcase classname="shop" name="pays" time="0.1"/>`, 200))
	f.Add(`<a/><b c="d/>`)
	f.Fuzz(func(t *testing.T, elements string) {
		read := func(next func(*XML) (xml.Token, error)) (tokens []xml.Token) {
			source := NewSource(func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("<r>" + elements + "</r>")), nil })
			testkit.Must(t, source.WithText(func(text *Text) error {
				x, err := newXML(text, source.Limits)
				testkit.Must(t, err)
				for token, err := next(x); err == nil; token, err = next(x) {
					tokens = append(tokens, xml.CopyToken(token))
				}
				return nil
			}))
			return tokens
		}
		testkit.Same(t, "tokens", read((*XML).rawToken), read(func(x *XML) (xml.Token, error) { return x.dec.RawToken() }))
	})
}
