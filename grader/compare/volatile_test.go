package compare

import "testing"

func TestRandomValuesFirstSeenInAPostAreGenerated(t *testing.T) {
	const changed = "0 value_changed $.v"
	v := func(name, recorded, replayed, want string) scenario {
		return posted(name, `{"v":"`+recorded+`"}`, `{"v":"`+replayed+`"}`, want)
	}
	check(t, []scenario{
		v("a UUID", "<A>", "<B>", ""),
		v("the nil UUID", "<A>", "00000000-0000-0000-0000-000000000000", changed),
		v("a JWT of any length", "eyJhbGci.eyJzdWIi.c2ln", "eyJhbGci.eyJzdWIiOjF9.b3RoZXI", ""),
		v("twelve", "a1b2c3d4e5f6", "f6e5d4c3b2a1", ""),
		v("eleven", "a1b2c3d4e5f", "f6e5d4c3b2a", changed),
		v("a prefix", "inv_a1b2c3d4e5f6", "inv_f6e5d4c3b2a1", ""),
		v("another prefix", "live_a1b2c3d4e5f6", "test_f6e5d4c3b2a1", changed),
		v("another length", "a1b2c3d4e5f6", "f6e5d4c3b2a10", changed),
		v("random letters", "qzhjbmxnqxuvmg", "tkwpfzzrhdcnvb", ""),
		v("words", "approved", "declined", changed),
		v("long words", "acknowledged", "unauthorized", changed),
		v("words with a year", "approved2026", "declined2026", changed),
		v("a long amount", "1000000000000000001", "2000000000000000001", changed),
		v("a padded amount", "000000001250", "000000001251", changed),
		v("a fraction", "0.318309886183", "0.718281828459", changed),
		v("digits", "9400111899223197", "9400738261550482", ""),
		v("digits after a prefix", "tx_000000001250", "tx_000000001251", ""),
		v("digits that are a time", "1772359200123", "1772449200123", changed),
		v("random letters with many vowels", "ln_aaauramvgnxa", "ln_inrcwikyhqja", ""),
		v("words after a prefix", "is_acknowledged", "is_unauthorized", changed),
		v("in a link", "https://h.test/x/<A>?a=1", "https://h.test/x/<B>?a=1", ""),
		v("in a link that changed", "https://h.test/x/<A>?a=1", "https://h.test/x/<B>?a=2", changed),
		v("base64 under any key", "aB3-dE5_gH7-jK9_mN1-pQ", "Zy8x_W7vU-6tS5rQ4pO3nM", changed),
		posted("base64 as an id, and in a link", `{"self":"/x/-B3-dE5_gH7-jK9_mN1-pQ","id":"-B3-dE5_gH7-jK9_mN1-pQ"}`, `{"self":"/x/Zy8x_W7vU-6tS5rQ4pO3nM","id":"Zy8x_W7vU-6tS5rQ4pO3nM"}`, ""),
		posted("base64 with another prefix", `{"token":"sk_live_aB3dE5gH7jK9mN1"}`, `{"token":"sk_test_Zy8xW7vU6tS5rQ4"}`, "0 value_changed $.token"),
		posted("an integer id", `{"id":1}`, `{"id":70}`, ""),
		posted("an id that was never set", `{"id":7}`, `{"id":0}`, "0 value_changed $.id"),
		runs("ids from 0", `POST /x 1 => 201 {"id":0}`+"\n"+`POST /x 2 => 201 {"id":1}`, `POST /x 2 => 201 {"id":0}`+"\n"+`POST /x 1 => 201 {"id":1}`, ""),
		posted("an integer id in quotes", `{"id":"1"}`, `{"id":"70"}`, ""),
		runs("the id in the path, in quotes", `POST /x/3/close => 200 {"id":"3"}`, `POST /x/3/close => 200 {"id":"4"}`, "0 value_changed $.id"),
		posted("an integer under another key", `{"userId":1}`, `{"userId":70}`, "0 value_changed $.userId"),
		posted("an id of another type", `{"id":1}`, `{"id":"1"}`, "0 type_changed $.id"),
		posted("in text", "<id><A></id>", "<id><B></id>", ""),
		posted("as a key", `{"<A>":{"n":1}}`, `{"<B>":{"n":2}}`, "0 value_changed $.*.n"),
		got("in a GET", `{"v":"<A>"}`, `{"v":"<B>"}`, changed),
		runs("in a refused POST", `POST /x => 400 {"v":"<A>"}`, `POST /x => 400 {"v":"<B>"}`, changed),
		runs("sent by the client", `POST /x {"v":"<A>"} => 201 {"v":"<A>"}`, `POST /x {"v":"<A>"} => 201 {"v":"<B>"}`, changed),
		runs("seen in an earlier GET", `GET /u => 200 ["<A>"]`+"\n"+`POST /x => 201 {"v":"<A>"}`, `GET /u => 200 ["<A>"]`+"\n"+`POST /x => 201 {"v":"<B>"}`, "1 value_changed $.v"),
		runs("seen in a GET beside it", `GET /u => 200 ["<A>"]`+"\n"+`& POST /x => 201 {"v":"<A>"}`, `GET /u => 200 ["<B>"]`+"\n"+`& POST /x => 201 {"v":"<B>"}`, ""),
		runs("the id of something that was named", `POST /x {"buyerId":3} => 201 {"buyer":{"id":3}}`, `POST /x {"buyerId":3} => 201 {"buyer":{"id":4}}`, "0 value_changed $.buyer.id"),
		runs("the id in the path", `POST /x/3/close => 200 {"id":3}`, `POST /x/3/close => 200 {"id":4}`, "0 value_changed $.id"),
		runs("an id like the one in the path", `POST /x/1/notes => 201 {"id":1}`, `POST /x/1/notes => 201 {"id":4}`, ""),
	})
}

func TestIDsMapOneToOne(t *testing.T) {
	two := func(first, second, more string) string {
		return `POST /carts {"n":1} => 201 {"id":` + first + "}\n" + `POST /carts {"n":2} => 201 {"id":` + second + "}\n" + more
	}
	check(t, []scenario{
		runs("two to one", two(`"<A>"`, `"<B>"`, ""), two(`"<C>"`, `"<C>"`, ""), "1 value_changed $.id"),
		runs("one to two", two(`"<A>"`, `"<A>"`, ""), two(`"<C>"`, `"<D>"`, ""), "1 value_changed $.id"),
		runs("two integers to one", two("1", "2", ""), two("2", "2", ""), "1 value_changed $.id"),
		runs("another's id", two(`"<A>"`, `"<B>"`, `GET /last => 200 "<B>"`), two(`"<C>"`, `"<D>"`, `GET /last => 200 "<C>"`), "2 value_changed $"),
		runs("a stale id", two(`"<A>"`, `"<B>"`, `GET /last => 200 "<B>"`), two(`"<C>"`, `"<D>"`, `GET /last => 200 "<B>"`), "2 value_changed $"),
		runs("an equal integer that is another's id", two("1", "2", `GET /carts/2 => 200 {"id":2}`), two("2", "3", `GET /carts/3 => 200 {"id":2}`), "2 value_changed $.id"),
		runs("a recorded id that was asked for as it is", two(`"<A>"`, `"<B>"`, `GET /carts/<A> => 200 {"id":"<A>"}`), two(`"<C>"`, `"<D>"`, `GET /carts/<A> => 200 {"id":"<A>"}`), ""),
		runs("a quantity that moves like an id", two("1", "2", `GET /x => 200 {"quantity":1,"carts":2}`), two("2", "3", `GET /x => 200 {"quantity":2,"carts":3}`), "2 value_changed $.quantity; 2 value_changed $.carts"),
		runs("ids by every spelling",
			two("1", "2", `GET /x => 200 {"cart_id":1,"cartIds":[2],"cart":1,"carts":[1],"parentId":2,"self":"/carts/1?cart_id=2","text":"Cart 1 is full","by":{"1":"a","2":"b"}}`),
			two("8", "9", `GET /x => 200 {"cart_id":8,"cartIds":[9],"cart":8,"carts":[8],"parentId":9,"self":"/carts/8?cart_id=9","text":"Cart 8 is full","by":{"9":"b","8":"a"}}`), ""),
		runs("ids in a list and under a role", two("1", "2", `GET /x => 200 {"hits":[2,1],"parent":1}`), two("8", "9", `GET /x => 200 {"hits":[9,8],"parent":8}`), ""),
		runs("a list in another order", two("1", "2", `GET /x => 200 {"hits":[2,1]}`), two("8", "9", `GET /x => 200 {"hits":[8,9]}`), "2 value_changed $.hits[*]"),
		runs("the same integer of another kind", two("1", "2", `GET /items/1 => 200 {"id":1,"shopId":2,"n":1}`), two("2", "3", `GET /items/1 => 200 {"id":1,"shopId":2,"n":1}`), ""),
		runs("the twin from another kind", two("1", "2", `POST /users => 201 {"id":1}`+"\n"+`GET /x => 200 {"userId":1}`), two("8", "9", `POST /users => 201 {"id":5}`+"\n"+`GET /x => 200 {"userId":8}`), "3 value_changed $.userId"),
		runs("an id that was the same before", two("1", "2", `GET /x => 200 [{"shopId":1},{"shopId":1}]`), two("8", "9", `GET /x => 200 [{"shopId":1},{"shopId":8}]`), "2 value_changed $[*].shopId"),
	})
}

func TestASerialCountsUpOnBothSides(t *testing.T) {
	const line = `POST /bills => 201 {"number":#}`
	const all = "0 value_changed $.number; 1 value_changed $.number; 2 value_changed $.number"
	later := each(line, 1, 2, 3) + "GET /bills => 200 "
	check(t, []scenario{
		runs("three", each(line, 1, 2, 3), each(line, 51, 52, 53), ""),
		runs("two", each(line, 1, 2), each(line, 51, 52), "0 value_changed $.number; 1 value_changed $.number"),
		runs("a span of twice the count", each(line, 1, 2, 3), each(line, 51, 52, 57), ""),
		runs("a wider span", each(line, 1, 2, 3), each(line, 51, 52, 58), all),
		runs("falling", each(line, 1, 2, 3), each(line, 51, 53, 52), all),
		runs("falling between calls that overlap", each(line, 1, 2, 3), each(line, 51, 53)+each("& "+line, 52), ""),
		runs("always zero", each(line, 1, 2, 3), each(line, 0, 0, 0), all),
		runs("what the client sent", each(`POST /bills {"number":#} => 201 {"number":#}`, 1, 2, 3),
			`POST /bills {"number":1} => 201 {"number":2}`+"\n"+`POST /bills {"number":2} => 201 {"number":3}`+"\n"+`POST /bills {"number":3} => 201 {"number":4}`, all),
		runs("its twin elsewhere", later+`[{"number":2,"billNumber":3,"home":{"number":1}}]`, each(line, 51, 52, 53)+`GET /bills => 200 [{"number":52,"billNumber":53,"home":{"number":1}}]`, ""),
		runs("another elsewhere", later+`[{"number":2}]`, each(line, 51, 52, 53)+`GET /bills => 200 [{"number":53}]`, "3 value_changed $[*].number"),
	})
}

func TestATimeKeepsItsDistanceFromTheCall(t *testing.T) {
	const changed = "0 value_changed $"
	const created, read = `POST /x => 201 "2026-03-01T10:00:00.001Z"` + "\n", `POST /x => 201 "2026-03-02T10:00:00.002Z"` + "\n"
	check(t, []scenario{
		got("two seconds", `"2026-03-01T10:00:00Z"`, `"2026-03-02T10:00:02Z"`, ""),
		got("just over", `"2026-03-01T10:00:00Z"`, `"2026-03-02T10:00:02.011Z"`, changed),
		got("an hour ahead, in another zone", `"2026-03-01T11:00:00Z"`, `"2026-03-02T12:00:00.5+01:00"`, ""),
		got("the zone is lost", `"2026-03-01T10:00:00Z"`, `"2026-03-02T10:00:00"`, changed),
		got("HTTP dates", `"Sun, 01 Mar 2026 10:00:00 GMT"`, `"Mon, 02 Mar 2026 10:00:01 GMT"`, ""),
		got("epochs", `[1772359200,1772359200123,1772359200.25,"1772359200000000001"]`, `[1772445601,1772445600456,1772445600.5,"1772445600000000002"]`, ""),
		got("seconds against milliseconds", `1772359200`, `1772445600000`, changed),
		got("an amount that is no time", `2500000000`, `2500086400`, changed),
		got("in a link", `"/x?since=2026-03-01T10%3A00%3A00Z&n=1"`, `"/x?since=2026-03-02T10%3A00%3A01Z&n=1"`, ""),
		got("a birth date", `"1990-05-01"`, `"1990-05-02"`, changed),
		got("a birth date with a time", `"1990-05-01T00:00:00Z"`, `"1990-05-02T00:00:00Z"`, changed),
		got("years back, by the clock", `"2024-03-01T10:00:00.004Z"`, `"2024-03-02T10:00:00.007Z"`, ""),
		runs("the pair passes later", created+each("GET /# => 200", 1, 2, 3, 4)+`GET /x => 200 "2026-03-01T10:00:00.001Z"`, read+`GET /x => 200 "2026-03-02T10:00:00.002Z"`+"\n"+each("GET /# => 200", 1, 2, 3, 4), ""),
		runs("a stored time becomes the clock", created+`GET /x => 200 "2026-03-01T10:00:00.001Z"`, read+`GET /x => 200 "2026-03-02T10:00:01.002Z"`, "1 value_changed $"),
		runs("the clock becomes a stored time", created+`PUT /x => 200 "2026-03-01T10:00:01.001Z"`, read+`PUT /x => 200 "2026-03-02T10:00:00.002Z"`, "1 value_changed $"),
	})
}

func TestATimeThatWasWrittenHasOneTwin(t *testing.T) {
	run := func(day, first, second, read string) string {
		at := func(seconds string) string { return `{"at":"2026-03-0` + day + `T10:00:0` + seconds + `Z"}` + "\n" }
		return "POST /x 1 => 201 " + at(first) + "POST /x 2 => 201 " + at(second) + "GET /x/1 => 200 " + at(read)
	}
	const changed = "2 value_changed $.at"
	check(t, []scenario{
		runs("its own", run("1", "0.003", "1.003", "0.003"), run("2", "0.005", "1.005", "0.005"), ""),
		runs("another's", run("1", "0.003", "1.003", "0.003"), run("2", "0.005", "1.005", "1.005"), changed),
		runs("the clock, soon after", run("1", "0.003", "1.903", "1.903"), run("2", "0.005", "1.905", "2.001"), changed),
		runs("whole seconds may coincide", run("1", "0", "1", "0"), run("2", "0", "1", "1"), ""),
	})
}

func TestAnEchoRepeatsTheCallsOwnID(t *testing.T) {
	const ours, theirs = "0af7651916cd43dd8448eb211c80319c", "4bf92f3577b34da6a3ce929d0e0e4736"
	check(t, []scenario{
		runs("from the request", `GET /x | X-Request-Id: r1 => 200 "r1"`, `GET /x | X-Request-Id: r2 => 200 "r2"`, ""),
		runs("from the response, in a sentence", `GET /x => 404 "see <A>" | X-Request-Id: <A>`, `GET /x => 404 "see <B>" | X-Request-Id: <B>`, ""),
		runs("the trace id", "GET /x | Traceparent: 00-"+ours+`-b7ad6b7169203331-01 => 200 "`+ours+`"`, "GET /x | Traceparent: 00-"+theirs+`-00f067aa0ba902b7-01 => 200 "`+theirs+`"`, ""),
		runs("another id", `POST /x | X-Request-Id: <A> => 200 "<A>"`, `POST /x | X-Request-Id: <B> => 200 "<C>"`, "0 value_changed $"),
	})
}

func TestNoiseIsOnePathOfOneCall(t *testing.T) {
	noisy := func(name, recorded, noise, replayed, want string) scenario {
		s := got(name, recorded, replayed, want)
		s.noise = "GET /x => 200 " + noise
		return s
	}
	check(t, []scenario{
		noisy("that path", `{"a":1,"b":1}`, `{"a":2,"b":1}`, `{"a":3,"b":3}`, "0 value_changed $.b"),
		noisy("that element", `[1,1]`, `[2,1]`, `[3,3]`, "0 value_changed $[*]"),
		noisy("not its type", `{"a":1}`, `{"a":2}`, `{"a":null}`, "0 type_changed $.a"),
		noisy("not its presence", `{"a":1}`, `{}`, `{}`, "0 field_missing $.a"),
		noisy("that line", "up 1<NL>ok", "up 2<NL>ok", "up 3<NL>ok", ""),
		noisy("no other line", "up 1<NL>ok", "up 2<NL>ok", "up 3<NL>down", "0 body_changed $"),
		{name: "that call", recorded: each("GET /x/# => 200 1", 1, 2), noise: "GET /x/2 => 200 1\nGET /x/1 => 200 2", replayed: each("GET /x/# => 200 3", 1, 2), want: "1 value_changed $"},
		{
			name: "no id handed out twice", recorded: "POST /x => 201 \"<A>\"\nPOST /x => 201 \"<B>\"", noise: "POST /x => 201 \"<C>\"\nPOST /x => 201 \"<D>\"",
			replayed: "POST /x => 201 \"<C>\"\nPOST /x => 201 \"<C>\"", want: "1 value_changed $",
		},
	})
}
