package mask_test

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"shipgrade/grader/mask"
)

// In these samples «» encloses what must be masked. A ¦ is dropped: it keeps secret scanners
// from taking a made-up key for a real one.
var secrets = []string{
	"Authorization: Bearer «abc.DEF-123» was refused",
	"authorization: bearer «swordfish»",
	"Authorization: Token «9944b09199c62bcf»",
	"Authorization: «9944b09199c62bcf»",
	`Authorization: Digest «username="ann", response="6629fae4"»` + "\nHost: shop",
	`{"Authorization":["«Bearer x»"]}`,
	"sent Bearer «demo-token».",
	"sent Basic «YW5uOmh1bnRlcjI=» twice",
	"Cookie: «sid=abc; theme=dark» was sent",
	"Set-Cookie: «sid=abc; Path=/»; HttpOnly",
	"got «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln».",
	`line\n«eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0»`,
	"postgres://ann:«hunter2»@db:5432/shop",
	"redis://:«p@ss»@cache/0",
	"amqp://ann:«a/b+c»@queue",
	"https://«0123456789abcdef0123»@git.example.test/shop",
	"ann:«hunter2»@tcp(db:3306)/shop",
	"Server=db;User Id=ann;Password=«hunter2»;Encrypt=true",
	"GET /orders?api_key=«abc»&page=2&access_token=«def»",
	"DB_PASS=«swordfish» PGPASSWORD=«a,b» make",
	"login(user=ann, password=«swordfish»)",
	"password: «swordfish»",
	"user: ann password: «swordfish» host: db",
	"X-Api-Key: «k3y» was refused",
	"token: «a1b2c3d4» was refused",
	`{"password": "«two \"quoted\" words»", "user": "ann"}`,
	`{\"clientSecret\":\"«a b»\",\"user\":\"ann\"}`,
	`{'token': b'«abc»', "cvv":«123»,"user":"ann"}`,
	`:password => "«abc»"`,
	`env['SECRET_KEY'] = '«abc»'`,
	`password="«never closed»` + "\nnext line",
	`<wsse:Password Type="text">«a b»</wsse:Password>`,
	`<secret><![CDATA[«a<b»]]></secret>`,
	`<property name="db.password" value="«abc»"/>`,
	`{"name": "API_TOKEN", "value": "«abc»"}`,
	"psql --password «swordfish» shop --token=«abc»",
	"curl -u ann:«hunter2» localhost",
	"key «-----BEGIN RSA PRI¦VATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----» is bad",
	"key «-----BEGIN PRI¦VATE KEY-----\nMIIE»",
	"«AKIA¦IOSFODNN7EXAMPLE» «ghp_¦0123456789abcdefghijABCDEFGHIJ012345» «github_pat_¦11ABCDEFG0123456789_abc»",
	"«glpat-¦0123456789abcdefghij» «xoxb-¦1234-5678-abcdef» «sk_live_¦0123456789abcdefABCD»",
	"«AIza¦SyA0123456789abcdefghijklmnopqrstuv» «npm_¦0123456789abcdefghijABCDEFGHIJ012345»",
	"«sg_ABCDEFGHIJKLMNOPQRSTUVWXYZ» «sg_0123456789abcdef0123456789abcdef» «sg_a1B-c2D_e3F-g4H_i5J-k6L_m7N»",
	"https://hooks.slack.com/services/«T000¦00000/B00000000/XXXXXXXX»",
	"«4111111111111111» «5555 5555 5555 4444» «3782-822463-10005» «30569309025904»",
	"card «4111 1111 1111 1111» 123",
	"«DE89370400440532013000» «GB82 WEST 1234 5698 7654 32» «BE68 5390 0754 7034» EUR",
	"born with «123-45-6789».",
	"password=«hunter2»…",
	"GET /cb?code=«9944b09199c62bcf»&state=1&key=«9944b09199c62bcf»",
	`session=«9944b09199c62bcf» {"jwt": "«9944b09199c62bcf»"} auth: «9944b09199c62bcf»`,
	"[('api_key', '«9944b09199c62bcf»')]",
	"{&quot;password&quot;:&quot;«9944b09199c62bcf»&quot;}",
	"next=%2Fa%3Faccess_token%3D«9944b09199c62bcf»",
	"hash «$2b$10$N9qo8uLOickgx2ZMRZoMyeIjZAgcfl7p» differs",
}

var ordinary = []string{
	"test_password_reset", "$.card.number", "$.password", "TokenTest::testRefresh", "Token::refresh",
	"auth/token: rejects an expired one", "POST /auth/token: 500", "Basic usage", "Basic authentication works",
	"Bearer token is required", "Bearer authentication", `Bearer realm="shop"`,
	"password: rejects short ones", "password: required", "token: refreshed", "test_reset_password: AssertionError",
	"Authorization: denies a stranger", "authorization: returns 403", "cookie: keeps its flags",
	"password=null", `"password": ""`, `"secret": {"type": "string"}`, "max_tokens=100", "bypass=1",
	"--password flag is read", "usage: login <password> <host>", "at Token.parse(Token.java:120)",
	"http://shop:8080/users/ann@example.test", "ssh://git@example.test/shop", "http://[::1]:80/@ann",
	"npm_config_registry_is_read", "sg_rule_allows_ingress_on_443", "sk-learn-pipeline-fits", "ASIAN_MARKETS_ARE_OPEN",
	"-----BEGIN CERTIFICATE-----",
	"?code=404&key=name", "key=9944b09199c62bcf", "auth: rejects a stranger", `["password", "address1"]`, "WHERE a = $2",
	"auth: TestRefreshRejectsAnExpiredOne", "Session::test_expires_after_30_days",
	"4111111111111112", "41111111111111111", "1111111111111117", "4222222222222", "0.4111111111111111",
	"x4111111111111111", "4111 1111-1111 1111", "DE89370400440532013001", "000-12-3456", "123-45-67890",
	"1-123-45-6789", "2026-10-24 14:02:00", "4ecf34eb-4a2d-4ebd-beca-f65f68ed1cba", "",
}

func sample(marked string) (text, want string) {
	marked = strings.ReplaceAll(marked, "¦", "")
	for part := range strings.SplitSeq(marked, "»") {
		before, _, secret := strings.Cut(part, "«")
		want += before
		if secret {
			want += mask.Marker
		}
	}
	return strings.NewReplacer("«", "", "»", "").Replace(marked), want
}

func TestSecretsAreMaskedAndTheTextAroundThemIsKept(t *testing.T) {
	for _, marked := range secrets {
		text, want := sample(marked)
		if got := mask.Text(text); got != want {
			t.Errorf("Text(%q)\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestADetailShowsASchemeButNoCredential(t *testing.T) {
	for _, marked := range []string{
		`assert headers["Authorization"] == 'Bearer'`, `{'Authorization': 'Basic', 'token': 'Bearer '}`, `{"Authorization": "Bearer «x»"}`,
		`{"Authorization": "Token «a b»"}`, `password = '«basic»'`, `token = '«Bearer1234»'`, `secret = '«bearers»'`,
	} {
		text, want := sample(marked)
		if got := mask.Detail(text); got != want || mask.Detail(got) != got {
			t.Errorf("Detail(%q)\n got %q\nwant %q", text, got, want)
		}
	}
	if got := mask.Text(`test_auth[token='Bearer']`); got != `test_auth[token='[masked]']` {
		t.Errorf("a name, and so its key, changed: %q", got)
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range ordinary {
		if got := mask.Text(text); got != text {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestRepetitiveTextTakesLinearTime(t *testing.T) {
	for _, unit := range []string{"a://", "sg_", "token:", "=", "<token ", "-", "cookie:", `\`, "1111 ", "Bearer ", "Basic+", "AA11 ", `name="`, "token=.", "sid:", "$2", `"token",`} {
		start := time.Now()
		mask.Text(strings.Repeat(unit, 400_000/len(unit)))
		if took := time.Since(start); took > 10*time.Second {
			t.Errorf("400 kB of %q took %v", unit, took)
		}
	}
}

func FuzzMaskingAgainChangesNothingEvenAfterACut(f *testing.F) {
	for _, marked := range append(secrets, ordinary...) {
		text, _ := sample(marked)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if once := mask.Detail(text); mask.Detail(once) != once {
			t.Fatalf("the detail %q became %q, then %q", text, once, mask.Detail(once))
		}
		once := mask.Text(text)
		if twice := mask.Text(once); twice != once {
			t.Fatalf("%q became %q, then %q", text, once, twice)
		}
		for end := range min(len(once), 300) {
			if !utf8.RuneStart(once[end]) || strings.Contains(once[:end], "…") {
				continue
			}
			for _, mark := range []string{"…", "… #4111111111111111"} {
				if cut := once[:end] + mark; mask.Text(cut) != cut {
					t.Fatalf("%q, cut from %q, became %q", cut, once, mask.Text(cut))
				}
			}
		}
	})
}

func BenchmarkOrdinaryText(b *testing.B) {
	text := "expected 200 but was 404\n" + strings.Repeat("\tat com.shop.orders.CheckoutTest.total(CheckoutTest.java:120)\n", 12)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		mask.Text(text)
	}
}
