package har_test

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

	"shipgrade/cmd/internal/replay/har"
	"shipgrade/cmd/internal/replay/replaytest"
	"shipgrade/grader/evidence"
	"shipgrade/grader/openapi"
	"shipgrade/grader/security"
	"shipgrade/grader/testkit"
)

const issuedToken = "k8Zq2vXw9RtY7uLm3NpA"

func TestACallComesBackFromItsHAR(t *testing.T) {
	e := replaytest.Outbound("POST /a%2Fb?q=1&q=2", "\x00\xff", "")
	e.Start, e.Millis, e.Response = time.Date(2026, 1, 2, 3, 4, 5, 6000, time.UTC), 1.5, evidence.Message{Header: http.Header{}}
	e.Mock, e.Nearest = evidence.MockMissed, &evidence.Nearest{Call: "pay POST /a", Differences: []string{"it differs"}}
	e.Fault = &evidence.Fault{Name: "delay", Delay: time.Second}
	e.KeepsCookies = true // as every call that Shipgrade wrote
	testkit.Same(t, "the call", replaytest.ReadHAR(t, replaytest.WriteHAR(t, e)), []*evidence.Exchange{e})
}

func TestTheFileIsPrivateAndValidAfterEveryCall(t *testing.T) {
	for _, killable := range []bool{false, true} {
		path := filepath.Join(t.TempDir(), "calls.har")
		testkit.Must(t, os.WriteFile(path, []byte("old"), 0o644))
		w := replaytest.Must(har.Create(path, har.Options{Killable: killable}))
		testkit.Same(t, "valid while empty", jsontext.Value(replaytest.Must(os.ReadFile(path))).IsValid(), true)
		for round := 1; round <= 3; round++ {
			var writers sync.WaitGroup
			for n := range 5 {
				writers.Go(func() { testkit.Same(t, "error", w.Write(replaytest.Inbound("GET /"+strconv.Itoa(n), "", "ok")), nil) })
			}
			writers.Wait()
			testkit.Same(t, "calls", len(replaytest.ReadHAR(t, path)), 5*round)
		}
		testkit.Must(t, w.Close())
		testkit.Same(t, "mode", replaytest.Must(os.Stat(path)).Mode().Perm(), 0o600)
		testkit.Same(t, "files left", len(replaytest.Must(os.ReadDir(filepath.Dir(path)))), 1)
		testkit.Same(t, "closed", errors.Is(w.Write(replaytest.Inbound("GET /", "", "")), fs.ErrClosed), true)
	}
}

func TestCredentialsBecomePlaceholders(t *testing.T) {
	const form, parts = "application/x-www-form-urlencoded", "multipart/form-data; boundary=b"
	for _, c := range []struct {
		target string
		sent   evidence.Message
		want   string
	}{
		{"/", replaytest.Message("", "Authorization", "Bearer abc"), "Bearer {{secret:TOKEN}}"},
		{"/", replaytest.Message("", "Authorization", "Basic YTpi"), "Basic {{secret:BASIC}}"},
		{"/", replaytest.Message("", "X-Api-Key", "abc"), "{{secret:X_API_KEY}}"},
		{"/", replaytest.Message("", "Cookie", "theme=abc; sid=abc"), "theme=abc; sid={{secret:SID}}"},
		{"/abc?api_key=abc&sort=abc", replaytest.Message(""), "/abc?api_key={{secret:API_KEY}}&sort=abc"},
		{"/", replaytest.Message(`{"user":"admin","password": "admin"}`), `{"user":"admin","password": "{{secret:PASSWORD}}"}`},
		{"/", replaytest.Message(`{"newPassword":"p\u00e4\"ss"}`), `{"newPassword":"{{secret:NEW_PASSWORD}}"}`},
		{"/", replaytest.Message(`{"user":"ada","pass":"abc"}`), `"pass":"{{secret:PASS}}"`},
		{"/?login=ada&pass=abc", replaytest.Message(""), "pass={{secret:PASS}}"},
		{"/?name=ada&pass=abc", replaytest.Message(""), "pass={{secret:PASS}}"},
		{"/?pass=Tulip-7", replaytest.Message(""), "pass={{secret:PASS}}"},
		{"/?pass%5Bpass1%5D=abc&txtPass2=d", replaytest.Message(""), "={{secret:PASS_PASS1}}&txtPass2={{secret:TXT_PASS2}}"},
		{"/?mail=a&signupPsw=abc&boardingPass=AB12", replaytest.Message(""), "signupPsw={{secret:SIGNUP_PSW}}&boardingPass=AB12"},
		{"/", replaytest.Message(`{"resort":"x","pass":"weekly"}`), `"pass":"weekly"`},
		{"/", replaytest.Message(`{"passcode":1234}`), `{"passcode":"{{secret:PASSCODE}}"}`},
		{"/", replaytest.Message("a=1&user%5Bpassword%5D=a%2fb+c", "Content-Type", form), "a=1&user%5Bpassword%5D={{secret:USER_PASSWORD}}"},
		{"/", replaytest.Message("<a><password>a&amp;b</password></a>", "Content-Type", "text/xml"), "<password>{{secret:PASSWORD}}</password>"},
		{"/", replaytest.Message(`<a user="x" password="a b"/>`, "Content-Type", "text/xml"), `password="{{secret:PASSWORD}}"`},
		{"/", replaytest.Message("--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\nabc\r\n--b--\r\n", "Content-Type", parts), "\r\n{{secret:PASSWORD}}\r\n"},
		{"/", replaytest.Message(`{"query":"mutation { login(user: \"x\", password: \"abc\") { token } }"}`), `password: \"{{secret:PASSWORD}}\"`},
		{"/", replaytest.Message("password1=abc&password2=abc&q=abc", "Content-Type", form), "password1={{secret:PASSWORD1}}&password2={{secret:PASSWORD1}}&q=abc"},
		{"/?password_old=a&passwordNew2=b", replaytest.Message(""), "password_old={{secret:PASSWORD_OLD}}&passwordNew2={{secret:PASSWORD_NEW2}}"},
		{"/", replaytest.Message("u%5Bpassword%5D=abc&u%5Bconfirm%5D=abc", "Content-Type", form), "u%5Bconfirm%5D={{secret:U_PASSWORD}}"},
		{"/", replaytest.Message("u%5Bpassword%5D%5Bfirst%5D=abc", "Content-Type", form), "={{secret:U_PASSWORD_FIRST}}"},
		{"/", replaytest.Message("pass1=abc&pass2=abc&user%5Bpw%5D=d", "Content-Type", form), "pass1={{secret:PASS1}}&pass2={{secret:PASS1}}&user%5Bpw%5D={{secret:USER_PW}}"},
		{"/", replaytest.Message(`{"password":{"old":"a","new":"b","hint":"c"}}`), `{"old":"{{secret:PASSWORD_OLD}}","new":"{{secret:PASSWORD_NEW}}","hint":"c"}`},
		{"/", replaytest.Message(`[{"name":"password2","value":"a"},{"name":"city","value":"b"}]`), `"{{secret:PASSWORD2_VALUE}}"},{"name":"city","value":"b"}`},
		{"/", replaytest.Message("--b\r\nContent-Disposition: form-data; name=\"u[password2]\"\r\n\r\nabc\r\n--b--\r\n", "Content-Type", parts), "\r\n{{secret:U_PASSWORD2}}\r\n"},
		{"/", replaytest.Message(`{"boarding_pass2":"a","password_length":"12"}`), `{"boarding_pass2":"a","password_length":"12"}`},
		{"/", replaytest.Message(`{"nextPageToken":"` + issuedToken + `"}`), issuedToken},
	} {
		e := replaytest.Inbound("POST "+c.target, "", "")
		e.Request = c.sent
		got := replaytest.ReadHAR(t, replaytest.WriteHAR(t, e))[0]
		var text strings.Builder
		testkit.Must(t, got.Request.Header.Write(&text))
		replaytest.Contains(t, text.String()+got.URL.RequestURI()+string(got.Request.Body), c.want)
	}
}

func TestOneValueHasOnePlaceholder(t *testing.T) {
	use, other := replaytest.Inbound("GET /files/"+issuedToken, "", "hello "+issuedToken), replaytest.Inbound("GET /", "", "")
	use.Request.Header.Set("Authorization", "Bearer "+issuedToken)
	other.Request.Header.Set("Authorization", "Bearer another")
	calls := replaytest.ReadHAR(t, replaytest.WriteHAR(t, replaytest.Inbound("POST /sessions", "", `{"token":"`+issuedToken+`"}`), use, other))
	testkit.Same(t, "placeholders", []string{
		string(calls[0].Response.Body), calls[1].Request.Header.Get("Authorization"), calls[1].URL.Path, string(calls[1].Response.Body), calls[2].Request.Header.Get("Authorization"),
	}, []string{`{"token":"{{secret:TOKEN}}"}`, "Bearer {{secret:TOKEN}}", "/files/{{secret:TOKEN}}", "hello {{secret:TOKEN}}", "Bearer {{secret:TOKEN_2}}"})
	testkit.Same(t, "the caller's own", use.Request.Header.Get("Authorization"), "Bearer "+issuedToken)
}

func TestATokenKnownOnlyByItsUseIsReplacedWhereItWasIssued(t *testing.T) {
	path := filepath.Join(t.TempDir(), "calls.har")
	w := replaytest.Must(har.Create(path, har.Options{Killable: true}))
	defer w.Close()
	use := replaytest.Inbound("GET /me", "", "")
	use.Request.Header.Set("Authorization", "Bearer "+issuedToken)
	testkit.Must(t, errors.Join(w.Write(replaytest.Inbound("POST /enter", "", `{"ticket":"`+issuedToken+`"}`)), w.Write(use), w.Write(use)))
	calls := replaytest.ReadHAR(t, path)
	testkit.Same(t, "calls", len(calls), 3)
	testkit.Same(t, "where it was issued", string(calls[0].Response.Body), `{"ticket":"{{secret:TOKEN}}"}`)
}

func TestWhatOnlySoundsLikeACredentialStaysInAResponse(t *testing.T) {
	const body = `{"token":"ETH","password":"must be longer","sessionId":"` + issuedToken + `","secret":false}`
	testkit.Same(t, "body", string(replaytest.ReadHAR(t, replaytest.WriteHAR(t, replaytest.Inbound("GET /talks", "", body)))[0].Response.Body), body)
}

func TestPlaceholdersChangeNoSecurityFinding(t *testing.T) {
	const jwt = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NTYifQ.c2lnbmF0dXJlMTIz"
	bearer, cookie := replaytest.Inbound("GET /orders", "", ""), replaytest.Inbound("POST /sessions", "", `{"access_token":"`+jwt+`"}`)
	bearer.Request.Header.Set("Authorization", "Bearer abc")
	cookie.Response.Header.Set("Set-Cookie", "sid="+issuedToken)
	for _, e := range []*evidence.Exchange{
		bearer, cookie, replaytest.Inbound("GET /orders?key="+issuedToken, "", ""), replaytest.Inbound("GET /orders?q="+jwt, "", ""),
		replaytest.Inbound("GET /users", "", `{"password":"hunter2","apiKey":"`+issuedToken+`","note":"`+jwt+`"}`),
	} {
		checks := func(e *evidence.Exchange) (found []string) {
			for _, w := range security.Inbound(e, openapi.Guard{Required: true}, nil) {
				found = append(found, w.Check+" "+w.Field)
			}
			return found
		}
		path := replaytest.WriteHAR(t, e)
		testkit.Same(t, e.URL.String(), checks(replaytest.ReadHAR(t, path)[0]), checks(e))
		for _, secret := range []string{jwt, issuedToken, "hunter2"} {
			testkit.Same(t, "the file holds "+secret, strings.Contains(string(replaytest.Must(os.ReadFile(path))), secret), false)
		}
	}
}

func FuzzAnyCallMakesAReadableHAR(f *testing.F) {
	f.Add("Bearer a\"b\\c12345", `{"password":"a\"b\\c12345"}`, "password=x")
	f.Add(`Bearer ","value":"`, "", "")
	f.Fuzz(func(t *testing.T, authorization, body, query string) {
		first, second := replaytest.Inbound("POST /", body, body), replaytest.Inbound("GET /", "", "")
		second.Request.Header["Authorization"], second.URL.RawQuery = []string{authorization}, "token="+url.QueryEscape(query)
		first.Request.Header.Set("Accept", "*/*")
		testkit.Same(t, "calls", len(replaytest.ReadHAR(t, replaytest.WriteHAR(t, first, second))), 2)
	})
}

func TestOnlyAFileWithNothingToLoseIsReplacedUnasked(t *testing.T) {
	path, options := filepath.Join(t.TempDir(), "calls.har"), har.Options{Exclusive: true}
	testkit.Must(t, os.WriteFile(path, nil, 0o644))
	testkit.Must(t, replaytest.Must(har.Create(path, options)).Close())
	testkit.Same(t, "mode", replaytest.Must(os.Stat(path)).Mode().Perm(), 0o600)
	w := replaytest.Must(har.Create(path, options))
	testkit.Must(t, errors.Join(w.Write(replaytest.Inbound("GET /", "", "")), w.Close()))
	_, err := har.Create(path, options)
	testkit.Same(t, "refused", errors.Is(err, fs.ErrExist), true)
}

func TestAShortTokenIsReplacedWhereItIsIssuedAndNowhereElse(t *testing.T) {
	signIn, use := replaytest.Inbound("POST /login", "", `{"token": "abc1","name":"abc1"}`), replaytest.Inbound("GET /abc1", "", "")
	use.Request.Header.Set("Authorization", "Bearer abc1")
	calls := replaytest.ReadHAR(t, replaytest.WriteHAR(t, signIn, use, signIn))
	const want = `{"token": "{{secret:TOKEN}}","name":"abc1"}`
	testkit.Same(t, "before and after its use", []string{string(calls[0].Response.Body), calls[1].URL.Path, string(calls[2].Response.Body)}, []string{want, "/abc1", want})
}

func TestARandomCookieThatScriptsMayNotReadIsACredential(t *testing.T) {
	signIn, use := replaytest.Inbound("POST /login", "", ""), replaytest.Inbound("GET /", "", "")
	signIn.Response.Header["Set-Cookie"] = []string{"shop=" + issuedToken + "; httponly", "theme=dark; HttpOnly"}
	use.Request.Header.Set("Cookie", "shop="+issuedToken+"; theme=dark")
	calls := replaytest.ReadHAR(t, replaytest.WriteHAR(t, signIn, use))
	testkit.Same(t, "set", calls[0].Response.Header["Set-Cookie"], []string{"shop={{secret:SHOP}}; httponly", "theme=dark; HttpOnly"})
	testkit.Same(t, "sent", calls[1].Request.Header.Get("Cookie"), "shop={{secret:SHOP}}; theme=dark")
}
