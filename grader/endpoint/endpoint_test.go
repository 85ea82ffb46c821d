package endpoint

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestIdentifiersFold(t *testing.T) {
	for segment := range strings.FieldsSeq(`7 1019 -3 52.1,4.3 2026-03-01 2026-03-01T10:00:00Z 10.0.0.1 SKU-1019 user-7 user42 A1234
		3f2504e0-4f89-11d3-9a0c-0305e82c3301 %7B3F2504E0-4F89-11D3-9A0C-0305E82C3301%7D 9fceb02 deadbeefcafebabe
		d41d8cd98f00b204e9800998ecf8427e 01ARZ3NDEKTSV4RRFFQ69G5FAV ord_ghjbmxnqxuvmgg cus_NffrFeUfNV2Hib dQw4w9WgXcQ
		x7kq2m qzkxwvhjtrpmbfgd ann@example.com ann%40example.com red%20shoes a%2Fb 4111111111111111 v1234 %ff%fe
		AKIAIOSFODNNEXAMPLES ghp_restoreinteresting eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0. token=abc password:opensesame9`) {
		if got := Fold("/things/" + segment); got != "/things/{id}" {
			t.Errorf("%s gives %s", segment, got)
		}
	}
}

func TestWordsDoNotFold(t *testing.T) {
	for segment := range strings.FieldsSeq(`v1 V2 v10 v2.1 v1beta1 v1p1beta1 api-v2 oauth2 s3 ec2 k8s i18n a11y 2fa b2b 3ds sha256 utf-8 x509
		base64 ipv4 log4j oauth2callback oauth2-redirect.html me @me $metadata .well-known openid-configuration jwks.json favicon.ico
		internationalization recommendations healthcheck subscriptions acknowledgements webhookdeliveries thumbnails
		horizontalpodautoscalers benutzereinstellungen zahlungsmethoden user_notifications org_memberships api_documentation
		getUserByID findByStatus getHTTPStatusCode listAllSKUsByVendor WEB-INF orders:batchGet shop.v1.OrderService
		reset-password api_key access_token 商品 {orderId} {user-id}`) {
		if path := "/things/" + segment; Fold(path) != path {
			t.Errorf("%s gives %s", segment, Fold(path))
		}
	}
}

func TestANumberedWordIsAnIDOnlyInItsCollection(t *testing.T) {
	for path, want := range map[string]string{
		"/v1/res10/7":       "/v1/res10/{id}",
		"/api/tier100":      "/api/tier100",
		"/users/7/form941":  "/users/{id}/form941",
		"/users/user42":     "/users/{id}",
		"/user/user42":      "/user/{id}",
		"/api/invoice20417": "/api/{id}",
		"/commit/abcde12":   "/commit/{id}",
	} {
		if got := Fold(path); got != want || Fold(got) != want {
			t.Errorf("%s gives %s, want %s", path, got, want)
		}
	}
}

func TestNearlyEveryRandomIDFolds(t *testing.T) {
	const lowers, digits = "abcdefghijklmnopqrstuvwxyz", "0123456789"
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // repeatable input
	for _, kind := range []struct {
		prefix, alphabet string
		length, misses   int
	}{
		{"ord_", lowers, 14, 30},
		{"", lowers + digits, 16, 10},
		{"", lowers + strings.ToUpper(lowers) + digits + "-_", 21, 5},
		{"", digits + "abcdef", 8, 10},
	} {
		missed := 0
		for range 10_000 {
			id := []byte(kind.prefix)
			for range kind.length {
				id = append(id, kind.alphabet[random.IntN(len(kind.alphabet))])
			}
			if Fold(string(id)) != "/{id}" {
				missed++
			}
		}
		if missed > kind.misses {
			t.Errorf("%+v: %d of 10,000 did not fold", kind, missed)
		}
	}
}

func TestPathsMatchTemplates(t *testing.T) {
	namer := NewNamer([]string{
		"/", "/orders/{orderId}", "/orders/{other}", "/orders/latest", "/orders/{orderId}/items/", "/{tenant}/settings",
		"/files/{name}", "/files/{name}.json", "/tiles/{x}-{y}.png", "/jobs/{job}:cancel",
	}, []string{"/api/v1/"})
	for path, want := range map[string]string{
		"":                          "/",
		"/api/v1":                   "/api/v1",
		"/orders/abc":               "/orders/{orderId}",
		"/api/v1/orders/abc/":       "/api/v1/orders/{orderId}",
		"/orders/a%2Fb":             "/orders/{orderId}",
		"/orders/{id}":              "/orders/{orderId}",
		"/api/v1/orders/%7Bid%7D":   "/api/v1/orders/{orderId}",
		"/orders/latest":            "/orders/latest",
		"/orders/latest;sid=abc":    "/orders/latest",
		"/orders/latest/items":      "/orders/{orderId}/items",
		"/acme/settings":            "/{tenant}/settings",
		"/files/a.json":             "/files/{name}.json",
		"/files/{id}.json":          "/files/{name}.json",
		"/files/.json":              "/files/{name}",
		"/tiles/3-4.png":            "/tiles/{x}-{y}.png",
		"/tiles/34.png":             "/tiles/{id}.png",
		"/jobs/9:cancel":            "/jobs/{job}:cancel",
		"/jobs/9:restart":           "/jobs/{id}:restart",
		"/api/v10/orders/7":         "/api/v10/orders/{id}",
		"//carts//7/;jsessionid=A1": "/carts/{id}",
	} {
		if got := namer.Path(path); got != want || namer.Path(got) != want {
			t.Errorf("%q gives %s, then %s, want %s", path, got, namer.Path(got), want)
		}
	}
}

func TestANameKeepsItsBasePathAsItFoldsWithoutATemplate(t *testing.T) {
	namer := NewNamer([]string{"/orders/{id}"}, []string{"/api", "/admin/2026-01-01", "/t/{tenant}", "/bot{token}"})
	for _, base := range []string{"", "/api", "/admin/2026-01-01", "/t/acme", "/t/1019", "/bot123456:qzkxwvhjtrpmbfgd"} {
		path := base + "/orders/7"
		for _, given := range []string{path, Fold(path)} {
			if name, withoutBase := namer.Paths(given); name != Fold(path) || withoutBase != "/orders/{id}" {
				t.Errorf("%s gives %s and %s", given, name, withoutBase)
			}
		}
	}
	if template := namer.Match("/admin/2027-01-01/orders/7").Template; template != "" {
		t.Errorf("another base path matches %s", template)
	}
}

func TestMatchGivesValuesInOrder(t *testing.T) {
	namer := NewNamer([]string{"/maps/{map}/{x}-{y}", "/maps/{map}.old/{z}/deep"}, nil)
	if values := namer.Match("/maps/a%20b.old/3-4").Values; !slices.Equal(values, []string{"a%20b.old", "3", "4"}) {
		t.Errorf("got %q", values)
	}
	if template := namer.Match("/maps/7").Template; template != "" {
		t.Errorf("got %s", template)
	}
}

func FuzzFoldingTwiceChangesNothing(f *testing.F) {
	for _, seed := range []string{"/orders/17.json", "/a%2525/b;c", "/jobs/x9:run", "/%7Bid%7D/%E5%95%86"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if once := Fold(path); Fold(once) != once {
			t.Errorf("%q gives %q, then %q", path, once, Fold(once))
		}
	})
}

func BenchmarkPath(b *testing.B) {
	namer := NewNamer([]string{"/orders/{orderId}", "/orders"}, []string{"/api"})
	for b.Loop() {
		namer.Path("/api/orders/1234")
		namer.Path("/api/v1/products/SKU-1019/recommendations")
	}
}
