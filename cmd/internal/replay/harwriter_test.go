package replay

import (
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/evidence"
	"shipgrade/grader/openapi"
	"shipgrade/grader/security"
	"shipgrade/grader/testkit"
)

const issuedToken = "k8Zq2vXw9RtY7uLm3NpA"

func TestACallComesBackFromItsHAR(t *testing.T) {
	e := made("POST /a%2Fb?q=1&q=2", "\x00\xff", "")
	e.Start, e.Millis, e.Response = time.Date(2026, 1, 2, 3, 4, 5, 6000, time.UTC), 1.5, evidence.Message{Header: http.Header{}}
	e.Mock, e.Nearest = evidence.MockMissed, &evidence.Nearest{Call: "pay POST /a", Differences: []string{"it differs"}}
	e.Fault = &evidence.Fault{Name: "delay", Delay: time.Second}
	testkit.Same(t, "the call", callsIn(t, harOf(t, e)), []*evidence.Exchange{e})
}

func TestTheFileIsPrivateAndValidAfterEveryCall(t *testing.T) {
	for _, killable := range []bool{false, true} {
		path := filepath.Join(t.TempDir(), "calls.har")
		testkit.Must(t, os.WriteFile(path, []byte("old"), 0o644))
		w := must(HAROptions{Killable: killable}.Create(path))
		testkit.Same(t, "valid while empty", jsontext.Value(must(os.ReadFile(path))).IsValid(), true)
		for round := 1; round <= 3; round++ {
			var writers sync.WaitGroup
			for n := range 5 {
				writers.Go(func() { testkit.Same(t, "error", w.Write(served("GET /"+strconv.Itoa(n), "", "ok")), nil) })
			}
			writers.Wait()
			testkit.Same(t, "calls", len(callsIn(t, path)), 5*round)
		}
		testkit.Must(t, w.Close())
		testkit.Same(t, "mode", must(os.Stat(path)).Mode().Perm(), 0o600)
		testkit.Same(t, "files left", len(must(os.ReadDir(filepath.Dir(path)))), 1)
		testkit.Same(t, "closed", errors.Is(w.Write(served("GET /", "", "")), fs.ErrClosed), true)
	}
}

func TestCredentialsBecomePlaceholders(t *testing.T) {
	const form, parts = "application/x-www-form-urlencoded", "multipart/form-data; boundary=b"
	for _, c := range []struct {
		target string
		sent   evidence.Message
		want   string
	}{
		{"/", messageOf("", "Authorization", "Bearer abc"), "Bearer {{secret:TOKEN}}"},
		{"/", messageOf("", "Authorization", "Basic YTpi"), "Basic {{secret:BASIC}}"},
		{"/", messageOf("", "X-Api-Key", "abc"), "{{secret:X_API_KEY}}"},
		{"/", messageOf("", "Cookie", "theme=abc; sid=abc"), "theme=abc; sid={{secret:SID}}"},
		{"/abc?api_key=abc&sort=abc", messageOf(""), "/abc?api_key={{secret:API_KEY}}&sort=abc"},
		{"/", messageOf(`{"user":"admin","password": "admin"}`), `{"user":"admin","password": "{{secret:PASSWORD}}"}`},
		{"/", messageOf(`{"newPassword":"p\u00e4\"ss"}`), `{"newPassword":"{{secret:NEW_PASSWORD}}"}`},
		{"/", messageOf(`{"user":"ada","pass":"abc"}`), `"pass":"{{secret:PASS}}"`},
		{"/?login=ada&pass=abc", messageOf(""), "pass={{secret:PASS}}"},
		{"/", messageOf(`{"resort":"x","pass":"weekly"}`), `"pass":"weekly"`},
		{"/", messageOf(`{"passcode":1234}`), `{"passcode":"{{secret:PASSCODE}}"}`},
		{"/", messageOf("a=1&user%5Bpassword%5D=a%2fb+c", "Content-Type", form), "a=1&user%5Bpassword%5D={{secret:USER_PASSWORD}}"},
		{"/", messageOf("<a><password>a&amp;b</password></a>", "Content-Type", "text/xml"), "<password>{{secret:PASSWORD}}</password>"},
		{"/", messageOf(`<a user="x" password="a b"/>`, "Content-Type", "text/xml"), `password="{{secret:PASSWORD}}"`},
		{"/", messageOf("--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\nabc\r\n--b--\r\n", "Content-Type", parts), "\r\n{{secret:PASSWORD}}\r\n"},
		{"/", messageOf(`{"query":"mutation { login(user: \"x\", password: \"abc\") { token } }"}`), `password: \"{{secret:PASSWORD}}\"`},
		{"/", messageOf("password1=abc&password2=abc&q=abc", "Content-Type", form), "password1={{secret:PASSWORD1}}&password2={{secret:PASSWORD1}}&q=abc"},
		{"/?password_old=a&passwordNew2=b", messageOf(""), "password_old={{secret:PASSWORD_OLD}}&passwordNew2={{secret:PASSWORD_NEW2}}"},
		{"/", messageOf("u%5Bpassword%5D=abc&u%5Bconfirm%5D=abc", "Content-Type", form), "u%5Bconfirm%5D={{secret:U_PASSWORD}}"},
		{"/", messageOf("u%5Bpassword%5D%5Bfirst%5D=abc", "Content-Type", form), "={{secret:U_PASSWORD_FIRST}}"},
		{"/", messageOf("pass1=abc&pass2=abc&user%5Bpw%5D=d", "Content-Type", form), "pass1={{secret:PASS1}}&pass2={{secret:PASS1}}&user%5Bpw%5D={{secret:USER_PW}}"},
		{"/", messageOf(`{"password":{"old":"a","new":"b","hint":"c"}}`), `{"old":"{{secret:PASSWORD_OLD}}","new":"{{secret:PASSWORD_NEW}}","hint":"c"}`},
		{"/", messageOf(`[{"name":"password2","value":"a"},{"name":"city","value":"b"}]`), `"{{secret:PASSWORD2_VALUE}}"},{"name":"city","value":"b"}`},
		{"/", messageOf("--b\r\nContent-Disposition: form-data; name=\"u[password2]\"\r\n\r\nabc\r\n--b--\r\n", "Content-Type", parts), "\r\n{{secret:U_PASSWORD2}}\r\n"},
		{"/", messageOf(`{"boarding_pass2":"a","password_length":"12"}`), `{"boarding_pass2":"a","password_length":"12"}`},
		{"/", messageOf(`{"nextPageToken":"` + issuedToken + `"}`), issuedToken},
	} {
		e := served("POST "+c.target, "", "")
		e.Request = c.sent
		got := callsIn(t, harOf(t, e))[0]
		var text strings.Builder
		testkit.Must(t, got.Request.Header.Write(&text))
		holds(t, text.String()+got.URL.RequestURI()+string(got.Request.Body), c.want)
	}
}

func TestOneValueHasOnePlaceholder(t *testing.T) {
	use, other := served("GET /files/"+issuedToken, "", "hello "+issuedToken), served("GET /", "", "")
	use.Request.Header.Set("Authorization", "Bearer "+issuedToken)
	other.Request.Header.Set("Authorization", "Bearer another")
	calls := callsIn(t, harOf(t, served("POST /sessions", "", `{"token":"`+issuedToken+`"}`), use, other))
	testkit.Same(t, "placeholders", []string{
		string(calls[0].Response.Body), calls[1].Request.Header.Get("Authorization"), calls[1].URL.Path, string(calls[1].Response.Body), calls[2].Request.Header.Get("Authorization"),
	}, []string{`{"token":"{{secret:TOKEN}}"}`, "Bearer {{secret:TOKEN}}", "/files/{{secret:TOKEN}}", "hello {{secret:TOKEN}}", "Bearer {{secret:TOKEN_2}}"})
	testkit.Same(t, "the caller's own", use.Request.Header.Get("Authorization"), "Bearer "+issuedToken)
}

func TestATokenKnownOnlyByItsUseIsReplacedWhereItWasIssued(t *testing.T) {
	path := filepath.Join(t.TempDir(), "calls.har")
	w := must(HAROptions{Killable: true}.Create(path))
	defer w.Close()
	use := served("GET /me", "", "")
	use.Request.Header.Set("Authorization", "Bearer "+issuedToken)
	testkit.Must(t, errors.Join(w.Write(served("POST /enter", "", `{"ticket":"`+issuedToken+`"}`)), w.Write(use), w.Write(use)))
	calls := callsIn(t, path)
	testkit.Same(t, "calls", len(calls), 3)
	testkit.Same(t, "where it was issued", string(calls[0].Response.Body), `{"ticket":"{{secret:TOKEN}}"}`)
}

func TestWhatOnlySoundsLikeACredentialStaysInAResponse(t *testing.T) {
	const body = `{"token":"ETH","password":"must be longer","sessionId":"` + issuedToken + `","secret":false}`
	testkit.Same(t, "body", string(callsIn(t, harOf(t, served("GET /talks", "", body)))[0].Response.Body), body)
}

func TestPlaceholdersChangeNoSecurityFinding(t *testing.T) {
	const jwt = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NTYifQ.c2lnbmF0dXJlMTIz"
	bearer, cookie := served("GET /orders", "", ""), served("POST /sessions", "", `{"access_token":"`+jwt+`"}`)
	bearer.Request.Header.Set("Authorization", "Bearer abc")
	cookie.Response.Header.Set("Set-Cookie", "sid="+issuedToken)
	for _, e := range []*evidence.Exchange{
		bearer, cookie, served("GET /orders?key="+issuedToken, "", ""), served("GET /orders?q="+jwt, "", ""),
		served("GET /users", "", `{"password":"hunter2","apiKey":"`+issuedToken+`","note":"`+jwt+`"}`),
	} {
		checks := func(e *evidence.Exchange) (found []string) {
			for _, w := range security.Inbound(e, openapi.Guard{Required: true}) {
				found = append(found, w.Check+" "+w.Field)
			}
			return found
		}
		path := harOf(t, e)
		testkit.Same(t, e.URL.String(), checks(callsIn(t, path)[0]), checks(e))
		for _, secret := range []string{jwt, issuedToken, "hunter2"} {
			testkit.Same(t, "the file holds "+secret, strings.Contains(string(must(os.ReadFile(path))), secret), false)
		}
	}
}

func FuzzAnyCallMakesAReadableHAR(f *testing.F) {
	f.Add("Bearer a\"b\\c12345", `{"password":"a\"b\\c12345"}`, "password=x")
	f.Add(`Bearer ","value":"`, "", "")
	f.Fuzz(func(t *testing.T, authorization, body, query string) {
		first, second := served("POST /", body, body), served("GET /", "", "")
		second.Request.Header["Authorization"], second.URL.RawQuery = []string{authorization}, "token="+url.QueryEscape(query)
		first.Request.Header.Set("Accept", "*/*")
		testkit.Same(t, "calls", len(callsIn(t, harOf(t, first, second))), 2)
	})
}

func TestOnlyAFileWithNothingToLoseIsReplacedUnasked(t *testing.T) {
	path, options := filepath.Join(t.TempDir(), "calls.har"), HAROptions{Exclusive: true}
	testkit.Must(t, os.WriteFile(path, nil, 0o644))
	testkit.Must(t, must(options.Create(path)).Close())
	testkit.Same(t, "mode", must(os.Stat(path)).Mode().Perm(), 0o600)
	w := must(options.Create(path))
	testkit.Must(t, errors.Join(w.Write(served("GET /", "", "")), w.Close()))
	_, err := options.Create(path)
	testkit.Same(t, "refused", errors.Is(err, fs.ErrExist), true)
}

func TestAShortTokenIsReplacedWhereItIsIssuedAndNowhereElse(t *testing.T) {
	signIn, use := served("POST /login", "", `{"token": "abc1","name":"abc1"}`), served("GET /abc1", "", "")
	use.Request.Header.Set("Authorization", "Bearer abc1")
	calls := callsIn(t, harOf(t, signIn, use, signIn))
	const want = `{"token": "{{secret:TOKEN}}","name":"abc1"}`
	testkit.Same(t, "before and after its use", []string{string(calls[0].Response.Body), calls[1].URL.Path, string(calls[2].Response.Body)}, []string{want, "/abc1", want})
}

func TestARandomCookieThatScriptsMayNotReadIsACredential(t *testing.T) {
	signIn, use := served("POST /login", "", ""), served("GET /", "", "")
	signIn.Response.Header["Set-Cookie"] = []string{"shop=" + issuedToken + "; httponly", "theme=dark; HttpOnly"}
	use.Request.Header.Set("Cookie", "shop="+issuedToken+"; theme=dark")
	calls := callsIn(t, harOf(t, signIn, use))
	testkit.Same(t, "set", calls[0].Response.Header["Set-Cookie"], []string{"shop={{secret:SHOP}}; httponly", "theme=dark; HttpOnly"})
	testkit.Same(t, "sent", calls[1].Request.Header.Get("Cookie"), "shop={{secret:SHOP}}; theme=dark")
}
