package compare

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"shipgrade/grader/compare/internal/comparetest"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
)

func TestCallsPairByWhatTheyAsk(t *testing.T) {
	check(t, []scenario{
		runs("any order, host and query order", "GET http://a/x?p=1&q=2 => 200 1\nGET /y => 200 2", "GET /y/ => 200 2\nGET http://b/x?q=2&p=%31 => 200 1", ""),
		runs("bodies by value", `PUT /x {"a":1,"b":2} => 200 1`+"\n"+`PUT /x {"a":2,"b":1} => 200 2`, `PUT /x {"b":1,"a":2} => 200 2`+"\n"+`PUT /x {"b":2,"a":1.0} => 200 1`, ""),
		runs("a missing call", "GET /x/1 => 404\nGET /x/2 => 404", "GET /x/2 => 404\nGET /x/3 => 404", "0 no_partner"),
		runs("one partner each", "GET /x => 200\nGET /x => 200", "GET /x => 200", "1 no_partner"),
		runs("extra calls", "GET /x => 200 1", "GET /y => 500\nGET /x => 200 1\nGET /x => 200 2", ""),
		runs("no call at all", "GET /x => 200", "", "0 no_partner"),
		runs("equal requests in start order", "GET /x => 200 1\nGET /x => 200 2", "GET /x => 200 2\nGET /x => 200 1", "0 value_changed $; 1 value_changed $"),
		runs("unless they overlap", "PUT /x => 200\nPUT /x => 409", "PUT /x => 409\n& PUT /x => 200", ""),
		runs("unless they overlapped", "PUT /x => 200\n& PUT /x => 409", "PUT /x => 409\nPUT /x => 200", ""),
		runs("credentials", "GET /me | Authorization: Bearer a => 200 1\nGET /me | Authorization: Bearer b => 200 2\nGET /me => 401",
			"GET /me => 401\nGET /me | Authorization: Bearer b => 200 2\nGET /me | Authorization: Bearer a => 200 1", ""),
		runs("a credential that was rotated", "GET /me | Authorization: Bearer a => 200\nGET /me => 401", "GET /me => 401\nGET /me | Authorization: Bearer z => 200", ""),
		runs("a credential that the capture dropped", "GET /me => 200", "GET /me | Authorization: Bearer z => 200", ""),
		runs("headers", "GET /x | Accept-Language: de => 200 1\nGET /x | Accept-Language: fr => 200 2", "GET /x | Accept-Language: fr => 200 2\nGET /x | Accept-Language: de => 200 1", ""),
		runs("times are wildcards", `PUT /x?at=1772359200 {"t":"2026-03-01T09:00:00Z"} => 204`, `PUT /x?at=1772449999 {"t":"2026-03-02T11:11:11Z"} => 204`, ""),
		runs("fixed times still tell calls apart", "GET /x?t=2025-01-01T00:00:00Z => 200 1\nGET /x?t=2024-01-01T00:00:00Z => 200 2", "GET /x?t=2024-01-01T00:00:00Z => 200 2\nGET /x?t=2025-01-01T00:00:00Z => 200 1", ""),
		runs("values that the client made up", "PUT /x/<A> 1 => 201\nPUT /x/<B> 2 => 201\nGET /x/<A> => 200 1\nGET /x/<B> => 200 2", "PUT /x/<C> 1 => 201\nPUT /x/<D> 2 => 201\nGET /x/<D> => 200 2\nGET /x/<C> => 200 1", ""),
		runs("a cursor", `GET /x => 200 {"next":"abc"}`+"\nGET /x?cursor=abc => 200 {}", `GET /x => 200 {"next":"defg"}`+"\nGET /x?cursor=defg => 200 {}", "0 value_changed $.next"),
		runs("a multipart boundary", "POST /x --aa<NL>1<NL>--aa-- | Content-Type: multipart/form-data; boundary=aa => 204", "POST /x --bb<NL>1<NL>--bb-- | Content-Type: multipart/form-data; boundary=bb => 204", ""),
		runs("a request body that was left out", "PUT /x ? => 204", "PUT /x 1 => 204", ""),
		runs("another request body", "PUT /x 2 => 204", "PUT /x 1 => 204", "0 no_partner"),
		runs("a reference comes first", "GET /x => 200 1 | Pair: a\nGET /x => 200 2 | Pair: b", "GET /x => 200 2 | Replays: b\nGET /x => 200 1 | Replays: a", ""),
	})
}

func TestIDsAreFollowedIntoLaterRequests(t *testing.T) {
	both := func(name, text, first, second, third, fourth string) scenario {
		return runs(name, strings.NewReplacer("$1", first, "$2", second).Replace(text), strings.NewReplacer("$1", third, "$2", fourth).Replace(text), "")
	}
	check(t, []scenario{
		both("a Location", "POST /x => 201 | Location: /x/$1\nGET /x/$1 => 200 {\"id\":$1}", "1", "", "9", ""),
		both("a form", "POST /x => 201 \"$1\"\nPUT /y a=$1 | Content-Type: application/x-www-form-urlencoded => 200 \"$1\"", "<A>", "", "<B>", ""),
		both("XML", "POST /x => 201 <id>$1</id>\nPUT /y <ref>$1</ref> => 204", "<A>", "", "<B>", ""),
		both("a resource under another name", `POST /register {"n":"a"} => 201 {"id":$1}
			POST /register {"n":"b"} => 201 {"id":$2}
			GET /users/$2 => 200 {"id":$2,"n":"b"}
			GET /users/$1 => 200 {"id":$1,"n":"a"}
			POST /notes {"author":$1,"stars":1} => 200 {"author":$1,"stars":1}`, "1", "2", "2", "3"),
		runs("a page number that is off by as much as the ids",
			`POST /x 1 => 201 {"id":1}`+"\n"+`POST /x 2 => 201 {"id":2}`+"\n"+each("GET /y?page=# => 200 #", 1, 2),
			`POST /x 1 => 201 {"id":2}`+"\n"+`POST /x 2 => 201 {"id":3}`+"\nGET /y?page=1 => 200 0\nGET /y?page=2 => 200 1", "2 value_changed $; 3 value_changed $"),
		runs("cookies", "POST /in 1 => 204 | Set-Cookie: s=<A>; Path=/\nPOST /in 2 => 204 | Set-Cookie: s=<B>\nGET /me | Cookie: x=1; s=<A> => 200 1\nGET /me | Cookie: s=<B> => 200 2",
			"POST /in 1 => 204 | Set-Cookie: s=<C>; Path=/\nPOST /in 2 => 204 | Set-Cookie: s=<D>\nGET /me | Cookie: s=<D> => 200 2\nGET /me | Cookie: s=<C>; x=2 => 200 1", ""),
		runs("an id of a new shape that is refused", `POST /x => 201 {"id":"<A>"}`+"\nDELETE /x/<A> => 204", `POST /x => 201 {"id":"a1b2c3d4e5f6g7"}`+"\nDELETE /x/a1b2c3d4e5f6g7 => 404", "0 value_changed $.id; 1 status_changed 204 → 404"),
		runs("a failed POST leaves its followers alone", `POST /x => 201 {"id":"<A>"}`+"\nGET /x/<A> => 200", "POST /x => 500", "0 status_changed 201 → 500; 1 no_partner"),
	})
}

// shop plays clients against a small service. The seed decides the ids and how the clients interleave.
type shop struct {
	*rand.Rand
	newID func(s *shop, table string) string
	rows  map[string]int
	clock time.Time
	calls []*evidence.Exchange
}

func (s *shop) random(alphabet string, length int) string {
	id := make([]byte, length)
	for i := range id {
		id[i] = alphabet[s.IntN(len(alphabet))]
	}
	return string(id)
}

var idStyles = map[string]func(*shop, string) string{
	"integers from 1": func(s *shop, table string) string { s.rows[table]++; return fmt.Sprint(s.rows[table]) },
	"integers from further": func(s *shop, table string) string {
		s.rows[table]++
		return fmt.Sprint(s.rows[table] + s.rows["offset"])
	},
	"letters": func(s *shop, table string) string {
		return `"` + table + "_" + s.random("abcdefghijklmnopqrstuvwxyz", 14) + `"`
	},
	"hex": func(s *shop, _ string) string { return `"` + s.random("0123456789abcdef", 12) + `"` },
	"base64": func(s *shop, _ string) string {
		return `"` + s.random("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_", 21) + `"`
	},
}

// client returns the steps of one client. All of them sign in and open a cart with the same requests.
func (s *shop) client(n int) []func() string {
	var token, cart, item, created string
	bare := func(id string) string { return strings.Trim(id, `"`) }
	return []func() string{
		func() string {
			token = s.random("0123456789abcdef", 32)
			return `POST /login => 200 {"token":"` + token + `"}`
		},
		func() string {
			cart, created = s.newID(s, "cart"), s.clock.Format(time.RFC3339Nano)
			return fmt.Sprintf(`POST /carts {} => 201 {"id":%s,"createdAt":%q} | Location: /carts/%s`, cart, created, bare(cart))
		},
		func() string { return fmt.Sprintf(`GET /products/%d => 200 {"id":%[1]d,"stock":%[1]d}`, n%7+1) },
		func() string {
			item = s.newID(s, "item")
			return fmt.Sprintf(`POST /carts/%s/items {"productId":%d,"quantity":%d} | Authorization: Bearer %s => 201 {"id":%s,"cartId":%s,"quantity":%[3]d}`, bare(cart), n%7+1, n, token, item, cart)
		},
		func() string {
			return fmt.Sprintf(`GET /carts/%s => 200 {"id":%s,"createdAt":%q,"items":[{"id":%s,"quantity":%d,"self":"/items/%s"}]}`, bare(cart), cart, created, item, n, bare(item))
		},
		func() string {
			return fmt.Sprintf(`GET /me | Authorization: Bearer %s => 200 {"cartIds":[%s]}`, token, cart)
		},
	}
}

func playShop(seed uint64, style string, clients int) []*evidence.Exchange {
	s := &shop{Rand: rand.New(rand.NewPCG(seed, 0)), newID: idStyles[style], rows: map[string]int{"offset": int(seed % 9)}, clock: comparetest.RecordedStart().Add(time.Duration(seed) * time.Hour)}
	var waiting [][]func() string
	for n := range clients {
		waiting = append(waiting, s.client(n))
	}
	for len(waiting) > 0 {
		i := s.IntN(len(waiting))
		s.clock = s.clock.Add(time.Duration(1+s.IntN(20)) * time.Millisecond)
		s.calls = append(s.calls, comparetest.Exchange(s.clock, waiting[i][0]()))
		waiting[i] = waiting[i][1:]
		if len(waiting[i]) == 0 {
			waiting[i], waiting = waiting[len(waiting)-1], waiting[:len(waiting)-1]
		}
	}
	s.Shuffle(len(s.calls), func(i, j int) { s.calls[i], s.calls[j] = s.calls[j], s.calls[i] })
	return s.calls
}

func TestConcurrentClientsPairAndOneFaultFailsOneCall(t *testing.T) {
	for style := range idStyles {
		for seed := range uint64(8) {
			recorded, replayed := playShop(seed, style, 60), playShop(seed+100, style, 60)
			if found := differences(compared(t, config.Collection{}, recorded, nil, replayed)); found != "" {
				t.Fatalf("%s, seed %d: %.300s", style, seed, found)
			}
			for _, e := range replayed {
				e.Response.Body = []byte(strings.Replace(string(e.Response.Body), `"quantity":5,"self"`, `"quantity":6,"self"`, 1))
			}
			found := differences(compared(t, config.Collection{}, recorded, nil, replayed))
			if _, fault, _ := strings.Cut(found, " "); fault != "value_changed $.items[*].quantity" {
				t.Fatalf("%s, seed %d, with a fault: %.300s", style, seed, found)
			}
		}
	}
}

func BenchmarkCompare(b *testing.B) {
	identical := func(seed uint64, calls int) (all []*evidence.Exchange) {
		for i := range calls {
			all = append(all, comparetest.Exchange(comparetest.RecordedStart(), fmt.Sprintf(`POST /x {} => 201 {"id":%d,"n":%d}`, i+int(seed), seed)))
		}
		return all
	}
	for _, calls := range []int{6000, 60000} {
		for name, play := range map[string]func(uint64) []*evidence.Exchange{
			"integers":  func(seed uint64) []*evidence.Exchange { return playShop(seed, "integers from 1", calls/6) },
			"random":    func(seed uint64) []*evidence.Exchange { return playShop(seed, "hex", calls/6) },
			"identical": func(seed uint64) []*evidence.Exchange { return identical(seed, calls) },
		} {
			b.Run(fmt.Sprint(name, "/", calls), func(b *testing.B) {
				recorded, replayed := play(1), play(2)
				for b.Loop() {
					compared(b, config.Collection{}, recorded, nil, replayed)
				}
			})
		}
	}
}
