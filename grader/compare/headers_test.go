package compare

import (
	"strings"
	"testing"

	"shipgrade/grader/config"
	"shipgrade/grader/testkit"
)

// headed is a scenario of one call with two sets of response headers.
func headed(name, recorded, replayed, want string) scenario {
	const call = "POST /x => 200 {} | Server: a"
	return runs(name, strings.TrimSuffix(call+" | "+recorded, " | "), strings.TrimSuffix(call+" | "+replayed, " | "), want)
}

func TestHeadersThatAreBehaviourAreCompared(t *testing.T) {
	check(t, []scenario{
		headed("a redirect", "Location: /home", "Location: /away", "0 header_changed Location"),
		headed("a media type", "Content-Type: application/json", "Content-Type: text/html", "0 header_changed Content-Type"),
		headed("a charset", "Content-Type: text/html", "Content-Type: text/html; charset=latin1", "0 header_changed Content-Type"),
		headed("a lost one", "X-Frame-Options: DENY", "", "0 header_changed X-Frame-Options"),
		headed("a new one", "", "Access-Control-Allow-Origin: *", "0 header_changed Access-Control-Allow-Origin"),
		headed("paging", "X-Wp-Totalpages: 4 | X-Total-Time: 4", "X-Wp-Totalpages: 5 | X-Total-Time: 5", "0 header_changed X-Wp-Totalpages"),
		headed("a lifetime", "Cache-Control: max-age=60", "Cache-Control: max-age=57", "0 header_changed Cache-Control"),
		headed("a lost validator", `Etag: "a"`, "", "0 header_changed Etag"),
		headed("a cookie's flag", "Set-Cookie: s=1; HttpOnly", "Set-Cookie: s=2", "0 header_changed Set-Cookie"),
		headed("a cookie that is no longer cleared", "Set-Cookie: s=; Max-Age=0", "Set-Cookie: t=1", "0 header_changed Set-Cookie"),
		runs("a link to another id", `POST /a => 201 {"id":"<A>"} | Location: /a/<A>`, `POST /a => 201 {"id":"<B>"} | Location: /a/<A>`, "0 header_changed Location"),
	})
}

func TestAHeadersSpellingAndVolatileValuesAreNoChange(t *testing.T) {
	check(t, []scenario{
		headed("order and case", "Allow: GET, POST | Vary: Origin, Accept-Encoding", "Allow: post,get | Vary: origin", ""),
		headed("UTF-8 and a boundary", "Content-Type: multipart/mixed; boundary=a", `Content-Type: multipart/mixed; charset="UTF-8"; boundary=b`, ""),
		headed("a nonce", "Content-Security-Policy: script-src 'nonce-a'", "Content-Security-Policy: script-src 'nonce-b'", ""),
		headed("a validator", `Etag: "a"`, `Etag: "b"`, ""),
		headed("a lifetime by the clock", "Cache-Control: max-age=60", "Cache-Control: max-age=58", ""),
		headed("a cookie's value and end", "Set-Cookie: s=1; expires=Sun, 01-Mar-2026 11:00:00 GMT; Secure", "Set-Cookie: s=2; secure; Expires=Mon, 02 Mar 2026 11:00:01 GMT", ""),
		headed("a capture without cookies", "Set-Cookie: s=1", "", ""),
		headed("an ignored one", "Vary: Origin", "Vary: Cookie", "").under(config.Collection{IgnoredPaths: []string{"POST /x header:vary"}}),
		runs("a capture without headers", "GET /x => 200 {} | Vary: Origin | Content-Type: a/b", "GET /x => 200 {}", ""),
		runs("a generated id at the own origin", `POST http://a.test/a => 201 {"id":5} | Location: http://a.test/a/5`,
			`POST http://b.test:81/a => 201 {"id":8} | Location: http://b.test:81/a/8`, ""),
		{name: "noise", recorded: "GET /x => 200 | X-Total: 1", noise: "GET /x => 200 | X-Total: 2", replayed: "GET /x => 200 | X-Total: 3"},
	})
}

func TestAChangedCookieIsShownWithoutItsValue(t *testing.T) {
	recorded, replayed := headed("", "Set-Cookie: sid=hush; HttpOnly; Path=/", "Set-Cookie: sid=quiet; Path=/", "").results(t)[0].Differences[0].Values()
	testkit.Same(t, "the values", recorded+" → "+replayed, "sid; httponly; path=/ → sid; path=/")
}

func TestVariantsOfAHeaderOfBehaviourAreCompared(t *testing.T) {
	for _, name := range []string{"Cdn-Cache-Control", "Content-Security-Policy-Report-Only", "Content-Location", "X-Xss-Protection", "X-Count", "X-Result-Count", "X-Has-More"} {
		check(t, []scenario{with(name, "GET /x => 200 | "+name+": $1", "1", "0", "0 header_changed "+name)})
	}
	check(t, []scenario{
		with("a count of something else", "GET /x => 200 | X-Query-Count: $1", "1", "0", ""),
		with("the order of a policy's sources", "GET /x => 200 | Content-Security-Policy: img-src $1", "a b", "b a", ""),
	})
}
