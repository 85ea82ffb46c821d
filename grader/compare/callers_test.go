package compare

import (
	"context"
	"testing"

	"shipgrade/grader/compare/internal/comparetest"
	"shipgrade/grader/config"
	"shipgrade/grader/testkit"
)

func TestACookieFromARedirectTellsCallersApart(t *testing.T) {
	signIn := func(ann, bob string) string {
		return "POST /login ann => 302 | Set-Cookie: sid=" + ann + "\nPOST /login bob => 302 | Set-Cookie: sid=" + bob + "\n"
	}
	home := func(cookie, name string) string {
		return "GET /home | Cookie: sid=" + cookie + " => 200 " + name + "\n"
	}
	recorded := signIn("<A>", "<B>") + home("<A>", "ann") + home("<B>", "bob")
	check(t, []scenario{
		runs("in another order", recorded, signIn("<C>", "<D>")+home("<D>", "bob")+home("<C>", "ann"), ""),
		runs("a caller who never came", recorded, "POST /login bob => 302 | Set-Cookie: sid=<D>\n"+home("<D>", "bob"), "0 no_partner; 2 no_partner"),
		runs("each other's pages", recorded, signIn("<C>", "<D>")+home("<D>", "ann")+home("<C>", "bob"), "2 body_changed $; 3 body_changed $"),
	})
}

func TestGraphQLIDsAreFollowedByTheirField(t *testing.T) {
	run := func(author, book, shown string) string {
		return `POST /graphql {"query":"mutation{createAuthor{id}}"} => 200 {"data":{"createAuthor":{"id":` + author + `}}}
			POST /graphql {"query":"mutation{addBook{id}}"} => 200 {"data":{"addBook":{"id":` + book + `}}}
			POST /graphql {"query":"query($id:ID){book(id:$id){id}}","variables":{"id":` + book + `}} => 200 {"data":{"book":{"id":` + shown + `}}}
			POST /graphql {"query":"query($id:ID){author(id:$id){n}}","variables":{"id":` + author + `}} => 200 {"data":{"author":{"n":1}}}
			POST /graphql {"query":"{author(id: ` + author + `){n}}"} => 200 {"data":{"author":{"n":1}}}`
	}
	check(t, []scenario{
		runs("the same", run("1", "1", "1"), run("5", "9", "9"), ""),
		runs("another book", run("1", "1", "1"), run("5", "9", "8"), "2 value_changed $.data.book.id"),
	})
}

func TestAKeyNamedAfterAResourceHoldsItsID(t *testing.T) {
	run := func(first, second int) string {
		return each(`POST /carts "ann" => 201 {"id":#}`, first) + each(`POST /carts "bob" => 201 {"id":#}`, second) +
			each(`POST /jobs {"cart":#} => 202 {"id":1#}`, first, second) +
			each(`GET /jobs/1# => 200 {"for":"ann"}`, first) + each(`GET /jobs/1# => 200 {"for":"bob"}`, second)
	}
	check(t, []scenario{runs("ids that changed hands", run(1, 2), run(2, 1), "")})
}

func TestAPlaceIsNotHeldToATableThatAgreedByChance(t *testing.T) {
	run := func(line, cart, last int) string {
		return each(`POST /lines => 201 {"id":#}`, line, line+1) + each(`POST /carts => 201 {"id":#}`, line, cart) +
			each(`GET /x => 200 {"refId":#}`, line, last)
	}
	check(t, []scenario{
		runs("the other table", run(1, 2, 2), run(7, 9, 9), ""),
		runs("in a request", run(1, 2, 2)+each("GET /find?ref=# => 200", 1, 2), run(7, 9, 9)+each("GET /find?ref=# => 200", 7, 9), ""),
		runs("neither", run(1, 2, 2), run(7, 9, 7), "5 value_changed $.refId"),
	})
}

func TestAnEndpointWithNoCapturedBodyProvesNothing(t *testing.T) {
	recorded := each("GET /x/# => 200 {}", 1, 2)
	bare := runs("none", recorded, each("GET /x/# => 200 ?", 1, 2), "0 body_not_captured $; 1 body_not_captured $")
	check(t, []scenario{
		bare,
		runs("ignored", bare.recorded, bare.replayed, "").under(config.Collection{IgnoredPaths: []string{"GET /x/{id} $"}}),
		runs("one", recorded, "GET /x/1 => 200 ?\nGET /x/2 => 200 {}", ""),
		runs("in the recording", bare.replayed, recorded, ""),
		got("binary", "\xff\xd8", "?", ""),
	})
}

func TestACancelledComparisonEndsEarly(t *testing.T) {
	for _, after := range []int{0, 1} {
		c, err := New(&config.Collection{})
		testkit.Must(t, err)
		for _, e := range callsOf(comparetest.RecordedStart(), lines(each(`POST /x => 201 {"id":#}`, 1, 2, 3))) {
			c.Recording.Add(e, "POST /x")
			c.Replay.Add(e, "POST /x")
		}
		ctx, cancel := context.WithCancel(t.Context())
		if after == 0 {
			cancel()
		}
		results := 0
		for range c.Results(ctx) {
			results++
			cancel()
		}
		cancel()
		if results != after {
			t.Errorf("got %d results, want %d", results, after)
		}
	}
}
