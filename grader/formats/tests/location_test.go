package tests_test

import (
	"fmt"
	"html"
	"testing"

	"shipgrade/grader/formats/internal/formattest"
	"shipgrade/grader/testkit"
)

func TestAFailureIsPlacedInTheTestsOwnFile(t *testing.T) {
	for _, c := range []struct{ suite, attributes, trace, want string }{
		{"s", `file="spec/cart_spec.rb" line="7"`, "no", "spec/cart_spec.rb:7"},
		{"s", `file="spec/cart_spec.rb" line="7"`, "./lib/cart.rb:3:in 'add'\n./spec/cart_spec.rb:9:in 'block'", "spec/cart_spec.rb:9"},
		{"pytest", `classname="tests.cart.test_add"`, "shop/cart.py:3: in add\ntests/cart/test_add.py:12: KeyError", "tests/cart/test_add.py:12"},
		{"s", ``, "  File \"/usr/lib/python3/unittest/case.py\", line 5, in run\n  File \"/src/my app/t.py\", line 8, in t", "/src/my app/t.py:8"},
		{"s", `classname="com.shop.CartTest$Adds"`, "\tat org.junit.Assert.fail(Assert.java:89)\n\tat app//com.shop.CartTest$Adds.one(CartTest.java:21)", "com/shop/CartTest.java:21"},
		{"s", `classname="com.shop.CartTest"`, "\tat org.junit.Assert.fail(Assert.java:89)", ":0"},
		{"s", `classname="Shop.CartTests"`, `   at Shop.CartTests.Adds() in C:\My Work\CartTests.cs:line 16`, "C:/My Work/CartTests.cs:16"},
		{"s", ``, "    at f (/w/node_modules/x/i.js:1:2)\n    at Object.<anonymous> (/w/a b/c.test.ts:4:48)", "/w/a b/c.test.ts:4"},
		{"s", ``, "    at file:///w/c.mjs:5:31", "/w/c.mjs:5"},
		{"example.com/shop/cart", ``, "=== RUN   TestA\n    a_test.go:5: ready\n    a_test.go:9: got 1, want 2", "example.com/shop/cart/a_test.go:9"},
		{"s", ``, "dial db.example.com:5432, then load https://cdn.example.com/a.js:3:1", ":0"},
	} {
		got := formattest.MustRead(t, fmt.Sprintf(`<testsuite name=%q><testcase name="a" %s><failure>%s</failure></testcase></testsuite>`,
			c.suite, c.attributes, html.EscapeString(c.trace))).Cases
		last := got[len(got)-1]
		testkit.Same(t, c.trace, fmt.Sprintf("%s:%d", last.File, last.Line), c.want)
	}
}
