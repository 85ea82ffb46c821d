package security

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
	"shipgrade/grader/openapi"
)

const (
	card   = "4111111111111111"
	jwt    = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhbm4ifQ.c2lnbmF0dXJl"
	opaque = "9f8e7d6c5b4a39281706f5e4"
)

// exchange makes a call of "GET URL 200". A header is "Name: value", after "<" for the response's.
func exchange(line, response string, headers ...string) *evidence.Exchange {
	words := strings.Fields(line)
	target, _ := url.Parse(words[1])
	status, _ := strconv.Atoi(words[2])
	e := &evidence.Exchange{Method: words[0], URL: target, Status: status}
	e.Request.Header = http.Header{}
	e.Response = evidence.Message{Header: http.Header{"X-Content-Type-Options": {"nosniff"}}, Body: []byte(response)}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if name, ok := strings.CutPrefix(name, "<"); ok {
			e.Response.Header.Set(name, value)
		} else if name != "" {
			e.Request.Header.Set(name, value)
		}
	}
	return e
}

func inbound(e *evidence.Exchange) []Weakness { return Inbound(e, openapi.Guard{}, nil) }

// want compares the fields of one check's weaknesses; "." stands for an empty one.
func want(t *testing.T, about string, found []Weakness, check, fields string) {
	t.Helper()
	var got []string
	for _, w := range found {
		if w.Check == check && w.Field == "" {
			got = append(got, ".")
		} else if w.Check == check {
			got = append(got, w.Field)
		}
	}
	slices.Sort(got)
	if text := fmt.Sprint(found); strings.Join(got, "; ") != fields || strings.Contains(text, card) || strings.Contains(text, opaque) {
		t.Errorf("%s: got %s, want %s at %q", about, text, check, fields)
	}
}

func TestSensitiveDataIsFoundWhereItStands(t *testing.T) {
	for body, field := range map[string]string{
		`{"card": {"number": ` + card + `}}`:                                                             "$.card.number",
		`{"a": [{"note": "paid with\n4111 1111 1111 1111"}, {"note": "` + card + `"}]}`:                  "$.a[*].note",
		`{"` + opaque + `": {"pan": "30569309025904"}}`:                                                  "$.*.pan",
		`{"taxId": "078-05-1120", "ssn": "078051120"}`:                                                   "$.ssn; $.taxId",
		`{"to": "DE89 3704 0044 0532 0130 00"}`:                                                          "$.to",
		`{"pem": "-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEAx4f\n-----END RSA PRIVATE KEY-----"}`: "$.pem",
		`{"password": "swordfish", "password_hash": "$2b$10$N9qo8uLOick"}`:                               "$.password; $.password_hash",
		`{"db": "postgres://app:s3cr3t@db/shop"}`:                                                        "$.db",
		`{"apiKey": "` + opaque + `", "x": "AKIAIOSFODNN7EXAMPLE"}`:                                      "$.apiKey; $.x",
		`{"access_token": "` + opaque + `", "t": "` + jwt + `"}`:                                         "$.access_token; $.t",
		"{\"a\": 1}\n{\"b\": \"" + card + "\"}":                                                          "$.b",
		`{"cut": "short ` + card + ` `:                                                                   "$",
		`<user><password>hunter2</password><tracking>` + card + `</tracking></user>`:                     "$.user.password",
		"Card: " + card: "$",
		`{"a": "4111 1111 1111 1111", "b": "4111-1111-1111-1111"}`:                                "$.a; $.b",
		`{"hash": "$2b$10$N9qo8uLOickgx2ZMRZoMyeIjZAgcfl7p", "db": "postgres://app:dbpass42@db"}`: "$.db; $.hash",
		`{"db": "Server=a;Password=S3cr3t;", "event": "{\"password\": \"hunter2\"}"}`:             "$.db; $.event",
		`{"env": [{"name": "DB_PASSWORD", "value": "hunter2"}]}`:                                  "$.env[*].value",
	} {
		want(t, body, inbound(exchange("GET /users/1 200", body, "<Content-Type: text/xml")), grader.CheckSensitiveData, field)
	}
	want(t, "a header", inbound(exchange("GET /a 200", "", "<X-Debug: "+card, "<X-Request-Id: "+card)), grader.CheckSensitiveData, "header X-Debug")
}

func TestLookalikesAreNoLeak(t *testing.T) {
	for _, body := range []string{
		`{"barcode": "` + card + `", "trackingNumber": "` + card + `", "orderId": "` + card + `", "order": {"number": "` + card + `"}}`,
		`{"code": "4222222222222", "item": "30569309025904", "micros": ` + card + `, "n": "4111111111111112", "ratio": "0.` + card + `"}`,
		`{"card": {"number": "************1111", "last4": "1111"}, "giftCard": {"number": "` + card + `"}}`,
		`{"phone": "078-05-1120", "ssn": "***-**-1120", "code": "QQ33370400440532013000"}`,
		`{"password": "********", "hasPassword": true, "resetPassword": "/reset", "newPassword": "New password", "pwd": "/srv/app1"}`,
		`{"errors": {"password": ["too_short", "must have 8 characters"]}, "labels": {"password": "Kennwort"}, "password": null}`,
		`{"nextPageToken": "` + jwt + `", "csrfToken": "` + opaque + `", "token": "tok_` + opaque + `", "next": "eyJpZCI6MTIzNDU2Nzg5MH0"}`,
		`{"url": "https://b.example/k?X-Amz-Credential=AKIAIOSFODNN7EXAMPLE%2F2026", "lastPassword": "2026-01-01T00:00:00Z"}`,
		`{"apiKey": "pk_live_` + opaque + `", "client_secret": "pi_3Mtw_secret_` + opaque + `", "help": "Server=a;Password=myPassword"}`,
		`{"inputs": [{"name": "password", "value": ""}, {"name": "city", "value": "Bern 3000"}]}`,
		`{"hint": "-----BEGIN PRIVATE KEY-----", "apiKey": "sk_live_****1234", "group": "sg_` + opaque + `", "link": "https://a.example/f?t=` + jwt + `"}`,
	} {
		want(t, body, inbound(exchange("GET /users/1 200", body)), grader.CheckSensitiveData, "")
	}
	want(t, "an image", inbound(exchange("GET /a 200", card, "<Content-Type: image/png")), grader.CheckSensitiveData, "")
}

func TestATokenFromASignInIsNoLeakButAPasswordIs(t *testing.T) {
	body := `{"accessToken": "` + jwt + `", "apiKey": "` + opaque + `", "password": "hunter2"}`
	const all = "$.accessToken; $.apiKey; $.password"
	for call, fields := range map[string]string{
		"POST /v1/sessions": "$.password", "POST /users/sign_in": "$.password", "GET /oauth/callback": "$.password", "POST /api-keys": "$.password",
		"GET /sessions": all, "GET /auth/users": all, "POST /authors": all,
	} {
		want(t, call, inbound(exchange(call+" 200", body)), grader.CheckSensitiveData, fields)
	}
	e := exchange("POST /entrar 200", body)
	e.Request.Body = []byte(`{"password": "hunter2"}`)
	want(t, "a password in the request", inbound(e), grader.CheckSensitiveData, "$.password")
}

func TestCredentialsInAQuery(t *testing.T) {
	for query, fields := range map[string]string{
		"api_key=abc&password=x&access_token=abc":                                              "query access_token; query api_key; query password",
		"token=" + opaque + "&key=" + opaque + "&t=" + jwt:                                     "query key; query t; query token",
		"token=ETH&key=name&password=&key=photos/2026/" + opaque:                               "",
		"pageToken=" + opaque + "&next_token=" + opaque + "&cursor=" + jwt:                     "",
		"continuationToken=" + opaque + "&$skiptoken=" + opaque + "&idempotency_key=" + opaque: "",
	} {
		e := exchange("GET https://a.example/?"+query+" 200", "")
		want(t, query, inbound(e), grader.CheckCredentialInQuery, fields)
		want(t, query, Outbound(e), grader.CheckCredentialInQuery, fields)
	}
	want(t, "the spec's key", Inbound(exchange("GET /?k=1 200", ""), openapi.Guard{Queries: []string{"k"}}, nil), grader.CheckCredentialInQuery, "query k")
}

func TestCleartextNeedsPlainHTTPBeyondLoopback(t *testing.T) {
	const field = "header Authorization"
	for origin, fields := range map[string]string{
		"http://shop:8080": field, "http://10.0.0.1": field, "http://localhost.example": field,
		"https://shop": "", "http://localhost:80": "", "http://127.0.0.2": "", "http://[::1]:80": "", "http://a.localhost": "",
	} {
		basic, bearer := exchange("GET "+origin+" 200", "", "Authorization: Basic YTpi"), exchange("GET "+origin+" 200", "", "Authorization: Bearer a")
		want(t, origin, inbound(basic), grader.CheckCleartextCredentials, fields)
		want(t, origin, inbound(bearer), grader.CheckCleartextCredentials, "")
		want(t, origin, Outbound(bearer), grader.CheckCleartextCredentials, fields)
	}
	e := exchange("POST http://pay/charges 200", "", "X-Api-Key: a", "Idempotency-Key: "+opaque, "X-Csrf-Token: "+opaque)
	e.Request.Body = []byte(`{"client_secret": "a1", "cardToken": "` + opaque + `"}`)
	want(t, "outbound", Outbound(e), grader.CheckCleartextCredentials, "body $.client_secret; header X-Api-Key")
}

func TestADependencysResponseIsNotChecked(t *testing.T) {
	if found := Outbound(exchange("GET https://pay/a 200", card, "<Set-Cookie: sid=abc")); found != nil {
		t.Error(found)
	}
}

func TestAuthIsEnforcedUnlessACallWithNoCredentialSucceeds(t *testing.T) {
	guard := openapi.Guard{Required: true, Headers: []string{"x-tenant-pass"}, Cookies: []string{"who"}}
	for header, fields := range map[string]string{
		"": ".", "Authorization: Bearer": ".", "Cookie: theme=dark; csrftoken=" + opaque: ".", "X-Request-Id: " + opaque: ".",
		"Authorization: Bearer a": "", "X-Tenant-Pass: a": "", "Cookie: who=ann": "", "Cookie: JSESSIONID=abc": "",
	} {
		want(t, header, Inbound(exchange("GET /a 200", "", header), guard, nil), grader.CheckAuthNotEnforced, fields)
	}
	for status, fields := range map[string]string{"299": ".", "302": "", "401": "", "0": ""} {
		want(t, status, Inbound(exchange("GET /a "+status, ""), guard, nil), grader.CheckAuthNotEnforced, fields)
		want(t, status, Probe(exchange("GET /a "+status, "")), grader.CheckAuthNotEnforced, fields)
	}
	for status, fields := range map[string]string{"0": ".", "429": ".", "500": ".", "200": "", "401": "", "404": "", "302": ""} {
		want(t, status, Probe(exchange("GET /a "+status, "")), grader.CheckAuthUnverified, fields)
	}
	want(t, "no guard", inbound(exchange("GET /a 200", "")), grader.CheckAuthNotEnforced, "")
}

func TestOnlySessionCookiesNeedFlags(t *testing.T) {
	for cookie, fields := range map[string]string{
		"sid=abc; Path=/secure":         "cookie sid without HttpOnly and Secure",
		"connect.sid=abc; httponly":     "cookie connect.sid without Secure",
		"PHPSESSID=abc;Secure":          "cookie PHPSESSID without HttpOnly",
		"u=" + jwt + "; Secure":         "cookie u without HttpOnly",
		"session=abc; Secure; HttpOnly": "",
		"session=; Path=/":              "",
		"session=abc; Max-Age=0":        "",
		"XSRF-TOKEN=" + opaque:          "",
		"author=ann":                    "",
		"sidebar=open":                  "",
		"logged_in=yes":                 "",
	} {
		want(t, cookie, inbound(exchange("GET /a 200", "", "<Set-Cookie: "+cookie)), grader.CheckCookieFlags, fields)
	}
}

func TestStackTracesOfEachRuntime(t *testing.T) {
	for text, fields := range map[string]string{
		"java.lang.IllegalStateException\n\tat com.shop.Cart.total(Cart.java:42)": ".",
		"Traceback (most recent call last):\n  File \"app.py\", line 3":           ".",
		"TypeError: x\n    at total (/app/cart.js:10:5)":                          ".",
		"Error<br> &nbsp;at /app/cart.ts:10:5":                                    ".",
		"goroutine 7 [running]:\nmain.total()":                                    ".",
		"   at Shop.Cart.Total(Int32 id) in /src/Cart.cs:line 42":                 ".",
		"app/models/cart.rb:42:in `total'":                                        ".",
		"#0 /var/www/cart.php(42): total()":                                       ".",
		"Meet at Main St. (north) at 10:30:00, see notes.js and line 4":           "",
		"java.lang.IllegalStateException: no stock":                               "",
	} {
		want(t, text, inbound(exchange("GET /a 500", text)), grader.CheckStackTrace, fields)
		want(t, text, inbound(exchange("GET /a 500", fmt.Sprintf(`{"error": %q, "again": %[1]q}`, text))), grader.CheckStackTrace, fields)
	}
	want(t, "frames", inbound(exchange("GET /a 500", `{"trace": [{"file": "a.php", "line": 3}]}`)), grader.CheckStackTrace, ".")
	want(t, "an invoice", inbound(exchange("GET /a 200", `{"items": [{"line": 3}]}`)), grader.CheckStackTrace, "")
}

func TestSecurityHeaders(t *testing.T) {
	const hsts = "Strict-Transport-Security"
	for _, c := range [][3]string{
		{"GET http://a 200", "", ""},
		{"GET http://a 200", "<X-Content-Type-Options: none", "X-Content-Type-Options"},
		{"GET https://a 200", "", hsts},
		{"GET https://a 200", "<" + hsts + ": max-age=0; preload", hsts},
		{"GET https://a 200", "<" + hsts + ": Max-Age=600", ""},
		{"GET https://a 304", "", ""},
		{"GET https://a 0", "", ""},
	} {
		want(t, c[0]+c[1], inbound(exchange(c[0], "", c[1])), grader.CheckMissingSecurityHeader, c[2])
	}
}

func FuzzAnyCallCanBeScanned(f *testing.F) {
	f.Add(`{"a": [{"password": "\u0041bcd"}], "b": 1}`, "application/json", "token=1")
	f.Add(`<a b="c"><!-- d --><pan>`+card+`</pan></a>`, "text/xml", "sid=a; Secure")
	f.Add(`a=-----BEGIN PRIVATE KEY&b=x://a:b@c`, "application/x-www-form-urlencoded", "%")
	f.Fuzz(func(_ *testing.T, body, kind, other string) {
		e := exchange("POST http://a/b 200", body, "<Content-Type: "+kind, "<Set-Cookie: "+other, "Cookie: "+other)
		e.URL.RawQuery, e.Request.Body = other, e.Response.Body
		inbound(e)
		Outbound(e)
	})
}

func TestABodyTooCrowdedToParseIsStillSearched(t *testing.T) {
	for _, c := range []struct{ kind, body string }{
		{"application/xml", "<a " + strings.Repeat(`b="" `, maxParsedItems) + `c="` + card + `"/>`},
		{"application/xml", strings.Repeat("<a>", maxParsedItems+1) + card},
		{"application/x-www-form-urlencoded", strings.Repeat("b=&", maxParsedItems) + "c=" + card},
	} {
		want(t, c.body[:10], inbound(exchange("GET /x 200", c.body, "<Content-Type: "+c.kind)), grader.CheckSensitiveData, "$")
	}
}

func TestSecureIsNotDemandedOnPlainLoopback(t *testing.T) {
	for origin, fields := range map[string]string{"http://127.0.0.1:81": "", "https://localhost": "cookie sid without Secure", "http://shop": "cookie sid without Secure"} {
		want(t, origin, inbound(exchange("GET "+origin+" 200", "", "<Set-Cookie: sid=abc; HttpOnly")), grader.CheckCookieFlags, fields)
	}
	bare := inbound(exchange("GET http://localhost 200", "", "<Set-Cookie: sid=abc"))
	want(t, "no flag", bare, grader.CheckCookieFlags, "cookie sid without HttpOnly")
	if got := bare[0].EarlierField; got != "cookie sid without HttpOnly and Secure" {
		t.Errorf("earlier acceptances are matched under %q", got)
	}
}
