package script

import (
	"slices"
	"strings"
	"testing"
	"time"

	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/comparetest"
	"shipgrade/grader/endpoint"
	"shipgrade/grader/evidence"
	"shipgrade/grader/packed"
	"shipgrade/grader/testkit"
)

func scriptOf(t testing.TB, lines ...string) *Script {
	t.Helper()
	var calls packed.Exchanges
	run := callstore.NewRun(callstore.NewStore(packed.Quick()))
	for i, line := range lines {
		e := comparetest.Exchange(comparetest.RecordedStart().Add(time.Duration(i)*time.Second), line)
		calls.Add(e)
		run.Add(e, e.Method+" "+endpoint.Fold(e.URL.EscapedPath()))
	}
	return New(Recording{run, calls.At, calls.Request, func(*evidence.Exchange) bool { return false }})
}

// carriedInto returns the second request of a script once the first call got a live answer.
func carriedInto(s *Script, live string) string {
	c := s.NewCarrier(nil)
	c.Learn(&s.Steps[0], comparetest.Exchange(comparetest.RecordedStart(), "GET / => 200 "+live))
	r := c.Request(&s.Steps[1])
	text := strings.TrimSuffix(r.EscapedPath+"?"+r.RawQuery, "?") + " " + string(r.Body)
	for _, values := range r.Header {
		text += values[0]
	}
	return strings.TrimSpace(text)
}

func TestIssuedValuesAreCarriedAndNothingElseIs(t *testing.T) {
	const order, token = `POST /orders => 201 {"id":5}`, "k3Jx9Qw7Zp2Lm8Vb"
	for _, c := range []struct{ name, first, second, live, want string }{
		{"an integer in a path", order, `GET /orders/5/lines/5 => 200`, `{"id":71}`, `/orders/71/lines/5`},
		{"not another kind's", order, `GET /customers/5 => 200 {"id":5}`, `{"id":71}`, `/customers/5`},
		{"not a quantity", order, `POST /lines { "quantity": 5, "n":1.50, "orderId" : 5, "order_ids":["5"] } => 200`, `{"id":71}`,
			`/lines { "quantity": 5, "n":1.50, "orderId" : 71, "order_ids":["71"] }`},
		{"in a query", order, `GET /lines?page=5&order_id=5 => 200`, `{"id":71}`, `/lines?page=5&order_id=71`},
		{"from a Location", `POST /orders => 201 | Location: /orders/5`, `GET /orders/5 => 200`, `| Location: /orders/71`, `/orders/71`},
		{"under another name", `POST /register {"name":"grace"} => 201 {"id":5}`, `GET /users/5 => 200 {"name":"grace"}`, `{"id":71}`, `/users/71`},
		{"a short text", `POST /posts => 201 {"id":"a7f1"}`, `GET /posts/a7f1 => 200`, `{"id":"0b2c"}`, `/posts/0b2c`},
		{"with a prefix", `POST /orders => 201 {"ref":"ord_` + token + `"}`, `GET /orders/ord_` + token + ` => 200`, `{"ref":"ord_x"}`, `/orders/ord_x`},
		{"a token", `POST /login => 200 {"token":"` + token + `"}`, `GET /a | Authorization: Bearer ` + token + ` => 200`, `{"token":"new"}`, `/a Bearer new`},
		{"a placeholder", `POST /login => 200 {"token":"{{secret:T}}"}`, `GET /a?t={{secret:T}} => 200`, `{"token":"a+b"}`, `/a?t=a%2Bb`},
		{"a cookie", `GET / => 200 | Set-Cookie: sid={{secret:S}}; Path=/`, `GET /a | Cookie: a=1; sid={{secret:S}} => 200`, `| Set-Cookie: sid=new; HttpOnly`, `/a a=1; sid=new`},
		{"a cursor", `GET /a => 200 {"next":"/a?after=` + token + `&n=2"}`, `GET /a?after=` + token + ` => 200`, `{"next":"/a?after=zz&n=3"}`, `/a?after=zz`},
		{"escaped in a link", `GET /a => 200 {"next":"/a?s=` + token + `%3D%3D"}`, `GET /a?s=` + token + `%3D%3D => 200`, `{"next":"/a?s=z%2Bz%3D"}`, `/a?s=z%2Bz%3D`},
		{"an ETag", `GET /a => 200 | Etag: "v1-abc"`, `GET /a | If-None-Match: "v1-abc" => 304`, `| Etag: "v9-def"`, `/a "v9-def"`},
		{"out of a page", `GET /form => 200 <p>1</p><input value="` + token + `">`, `POST /form csrf=` + token + ` => 200`, `<p>22</p><input value="a-b">`, `/form csrf=a-b`},
		{"a short id that a read shows", `GET /posts => 200 [{"id":"ab12"}]`, `GET /posts/ab12 => 200`, `[{"id":"0b2c"}]`, `/posts/0b2c`},
		{"not a small number that a read shows", `GET /posts => 200 [{"id":6}]`, `GET /posts/6 => 200`, `[{"id":106}]`, `/posts/6`},
		{"nor one that a search finds", `POST /posts/search => 200 {"hits":[{"id":6}]}`, `GET /hits/6 => 200`, `{"hits":[{"id":106}]}`, `/hits/6`},
		{"a short hash from a PUT", `PUT /a => 200 {"sha":"9f2c41e"}`, `GET /commits/9f2c41e => 200`, `{"sha":"77ab013"}`, `/commits/77ab013`},
		{"a suffix", `GET /a => 200 {"file":"a_k3x9q.txt"}`, `GET /thumbs/k3x9q.png => 200`, `{"file":"a_m1z7w.txt"}`, `/thumbs/m1z7w.png`},
		{"from a redirect", `POST /posts/add => 302 | Location: /posts/5/edit`, `GET /posts/5/edit => 200`, `| Location: /posts/71/edit`, `/posts/71/edit`},
		{"not a name with a number", `GET /a => 200 {"by":"user1"}`, `GET /users/user1 => 200`, `{"by":"user2"}`, `/users/user1`},
		{"not what only moved", `GET /a => 200 ["` + token + `","b"]`, `GET /a/` + token + ` => 200`, `["b","` + token + `"]`, `/a/` + token},
		{"not what the caller made up", `POST /a {"k":"` + token + `"} => 201 {"k":"` + token + `"}`, `GET /a/` + token + ` => 200`, `{"k":"wrong"}`, `/a/` + token},
		{"as recorded if it never came", order, `GET /orders/5 => 200`, `{"error":"no"}`, `/orders/5`},
	} {
		testkit.Same(t, c.name, carriedInto(scriptOf(t, c.first, c.second), c.live), c.want)
	}
}

// waitsFor lists, for each step, the earlier ones that have ended when it starts.
func waitsFor(s *Script) (all [][]int) {
	for _, step := range s.Steps {
		direct, before := slices.Clone(step.Needs), []int{}
		for i := range step.After {
			direct = append(direct, i)
		}
		for _, i := range direct {
			before = append(append(before, i), all[i]...)
		}
		slices.Sort(before)
		all = append(all, slices.Compact(before))
	}
	return all
}

func TestACallWaitsForWhatItCouldSee(t *testing.T) {
	const a, b = `POST /notes {"t":"a"} => 201 {"id":1,"t":"a"}`, `POST /notes {"t":"b"} => 201 {"id":2,"t":"b"}`
	for name, c := range map[string]struct {
		lines []string
		want  [][]int
	}{
		"reads lie between writes":    {[]string{`GET /a => 200`, `GET /b => 200`, `PUT /c => 200`, `GET /a => 200`, `GET /b => 200`}, [][]int{{}, {}, {0, 1}, {0, 1, 2}, {0, 1, 2}}},
		"chains run side by side":     {[]string{a, `GET /notes/1 => 200`, b, `DELETE /notes/1 => 204`, `GET /notes/2 => 200`}, [][]int{{}, {0}, {}, {0, 1}, {2}}},
		"a count sees every chain":    {[]string{a, b, `GET /count => 200 2`}, [][]int{{}, {}, {0, 1}}},
		"a list shows the order":      {[]string{a, b, `GET /notes => 200 ["a","b"]`}, [][]int{{}, {0}, {0, 1}}},
		"so does the stock left":      {[]string{`POST /a => 201 {"id":1,"left":9}`, `POST /a => 201 {"id":2,"left":8}`}, [][]int{{}, {0}}},
		"a freed name is taken after": {[]string{a, `DELETE /notes/1 => 204`, `POST /notes {"t":"a"} => 201 {"id":2,"t":"a"}`}, [][]int{{}, {0}, {0, 1}}},
		"so is a freed id":            {[]string{a, `DELETE /notes/1 => 204`, `POST /notes {"t":"b"} => 201 {"id":1,"t":"b"}`}, [][]int{{}, {0}, {0, 1}}},
		"a read that counts":          {[]string{`GET /next => 200 1`, `GET /next => 200 2`}, [][]int{{}, {0}}},
		"equal writes commute":        {[]string{`POST /ping => 204`, `POST /ping => 204`, `POST /other => 204`}, [][]int{{}, {}, {0, 1}}},
	} {
		testkit.Same(t, name, waitsFor(scriptOf(t, c.lines...)), c.want)
	}
}

func FuzzARequestIsUnchangedByTheRecordedAnswer(f *testing.F) {
	f.Add(`{"id":5,"t":"k3Jx9Qw7Zp2Lm8Vb"}`, `{"orderId":5,"x":["k3Jx9Qw7Zp2Lm8Vb"]}`, `{"id":"a"}`)
	f.Add(`<a href="/orders/5?t={{secret:T}}">`, `| Cookie: a={{secret:T}}; b`, `<a href="`)
	f.Fuzz(func(t *testing.T, answer, request, live string) {
		if strings.Contains(request, " => ") {
			t.Skip()
		}
		s := scriptOf(t, "POST /orders => 201 "+answer, "POST /orders/5 "+request+" => 200")
		carriedInto(s, live)
		testkit.Same(t, "the request", carriedInto(s, answer), carriedInto(s, "null"))
	})
}
