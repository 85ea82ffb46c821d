package compare

import (
	"strings"
	"testing"
)

// with makes a scenario of one script, with the recorded and the replayed values in place of $1, $2 and so on.
func with(name, script, recorded, replayed, want string) scenario {
	fill := func(values string) string {
		text := script
		for i, value := range strings.Split(values, "|") {
			text = strings.ReplaceAll(text, "$"+string(rune('1'+i)), value)
		}
		return text
	}
	return runs(name, fill(recorded), fill(replayed), want)
}

func TestAValueThatTheServiceTakesBackIsGenerated(t *testing.T) {
	const form = " | Content-Type: application/x-www-form-urlencoded"
	const page = `GET /a => 200 <p>hi</p><input name="csrf" value="$1">` + "\n"
	check(t, []scenario{
		with("a token in a page", page+"POST /a csrf=$1"+form+" => 302", "k3Jx9Qw7Zp2L", "Lm8Vb4Tn6Rs1", ""),
		with("one that splits anywhere", page+`POST /a {"csrf":"$1"} => 302`, "k3/x9Q+7Zp2L==", "Lm8Vb/Tn6R+1a=", ""),
		with("one that was refused", page+"POST /a csrf=$1"+form+" => $2", "k3Jx9Qw7Zp2L|302", "Lm8Vb4Tn6Rs1|403", "0 body_changed $; 1 status_changed 302 → 403"),
		with("one that nobody sent", page, "k3Jx9Qw7Zp2L", "Lm8Vb4Tn6Rs1", "0 body_changed $"),
		with("one like it in another page", `GET /b => 200 <input name="csrf" value="$2">`+"\n"+page+"POST /a csrf=$1"+form+" => 302",
			"k3Jx9Qw7Zp2L|a1B2c3D4e5F6", "Lm8Vb4Tn6Rs1|z9Y8x7W6v5U4", ""),
		with("but not in another field", `GET /b => 200 <input name="plan" value="$2">`+"\n"+page+"POST /a csrf=$1"+form+" => 302",
			"k3Jx9Qw7Zp2L|a1B2c3D4e5F6", "Lm8Vb4Tn6Rs1|z9Y8x7W6v5U4", "0 body_changed $"),
		with("a hash from a PUT, and its head", `PUT /f => 200 {"short":"$2","sha":"$1"}`+"\n"+`GET /commits/$1 => 200 {"sha":"$1"}`,
			"6428f1c07be94d3a|6428f1c", "403fa9d2e67c18b0|403fa9d", ""),
		with("a hash that a read showed before it stood under that key", `GET /head => 200 {"id":"$2"}`+"\n"+`PUT /f => 200 {"url":"/commits/$1","sha":"$1","parent":{"sha":"$2"}}`+"\nGET /commits/$1 => 200",
			"6428f1c07be94d3a|5736c2eb64a1b2c3", "403fa9d2e67c18b0|67398160f4d5e6f7", ""),
		with("not another's head", `PUT /f => 200 {"short":"$2","sha":"$1"}`+"\nGET /commits/$1 => 200", "6428f1c07be94d3a|6428f1c", "403fa9d2e67c18b0|403f000", "0 value_changed $.short"),
		with("the tail of a secret", `POST /keys => 201 {"last":"$2","key":"$1"}`, "{{secret:KEY}}|4d3a", "403fa9d2e67c18b0|18b0", ""),
		with("an escaped one in a link", "PATCH /up => 202 | Location: /up?s=$1\nPUT /up?s=$1 => 204", "qAZ8k3Jx9Qw7Zp2L", "13sf%2B8Vb4Tn6Rs%3D", ""),
		with("a revision that a change renews", `POST /n => 201 {"rev":"1-$1"}`+"\n"+`DELETE /n/7 => 200 {"rev":"$3-$2"}`, "6428f1c07be94d3a|5736c2eb64a1b2c3|2", "403fa9d2e67c18b0|67398160f4d5e6f7|2", ""),
		with("not its count", `POST /n => 201 {"rev":"1-$1"}`+"\n"+`DELETE /n/7 => 200 {"rev":"$3-$2"}`, "6428f1c07be94d3a|5736c2eb64a1b2c3|2", "403fa9d2e67c18b0|67398160f4d5e6f7|3", "1 value_changed $.rev"),
		with("a suffix", `POST /f => 200 {"doc":"notes_$1.txt"}`+"\nGET /f/notes_$1.txt => 200 hi", "mqoh2uq", "en2kmu8", ""),
		with("a fixture's id", `GET /u => 200 [{"id":"$1"},{"id":"$2"}]`+"\nDELETE /u/$1 => 204", "<A>|<B>", "<C>|<D>", ""),
		with("a number that a write gave", `POST /issues => 202 {"ticket":$1}`+"\n"+`GET /queue/$1 => 200 {"uid":$1}`, "7", "9", ""),
		with("a number that a read gave", `GET /next => 200 {"n":$1}`+"\nGET /t/$1 => 200 $2", "7|a", "9|a", ""),
		with("but not the wrong record's", `GET /next => 200 {"n":$1}`+"\nGET /t/$1 => 200 $2", "7|a", "9|b", "0 value_changed $.n; 1 body_changed $"),
		with("not an amount", `POST /quote => 200 {"total":"$1"}`+"\n"+`POST /pay {"amount":"$1"} => 204`, "12.50", "125.00", "0 value_changed $.total; 1 no_partner"),
		with("not a word", `POST /o => 201 {"state":"$1"}`+"\nGET /o/by/$1 => 200", "pending_review", "rejected_final", "0 value_changed $.state; 1 no_partner"),
		with("not a shifted time", `GET /o => 200 {"at":"$1"}`+"\nGET /since/$1 => 200", "2026-03-01T10:00:00Z", "2026-03-02T12:00:00Z", "0 value_changed $.at"),
		with("not one that both runs ask for", `GET /best => 200 {"id":"$1"}`+"\nGET /p/a1b2 => 200\nGET /p/c3d4 => 200", "a1b2", "c3d4", "0 value_changed $.id"),
	})
}

func TestAShortIDOfANewThingIsGenerated(t *testing.T) {
	const posts = `POST /posts 1 => 201 {"id":"$1"}` + "\n" + `POST /posts 2 => 201 {"id":"$2"}` + "\n" + `GET /c => 200 {"postId":"$3"}`
	check(t, []scenario{
		with("its own", posts, "3b76|beef|3b76", "7c47|1234|7c47", ""),
		with("another's", posts, "3b76|aa3f|3b76", "7c47|e714|e714", "2 value_changed $.postId"),
		with("a stale one", posts, "3b76|aa3f|3b76", "7c47|e714|3b76", "2 value_changed $.postId"),
		posted("a word", `{"plan":{"id":"team"}}`, `{"plan":{"id":"free"}}`, "0 value_changed $.plan.id"),
		posted("another prefix", `{"id":"live_12"}`, `{"id":"test_12"}`, "0 value_changed $.id"),
	})
}

func TestTheShownEndOfAStarredSecretIsGenerated(t *testing.T) {
	check(t, []scenario{
		got("a salt", "salt: 3WEeWQ************", "salt: Fhiqs+************", ""),
		got("a card", "************4242", "************1881", "0 body_changed $"),
		got("an account", "DE89************", "FR14************", "0 body_changed $"),
		got("an address", "ann12********@x.test", "bob34********@x.test", "0 body_changed $"),
	})
}

func TestAPostThatOnlyReadsGeneratesNothing(t *testing.T) {
	const hits = "0 value_changed $.hits[*].id"
	check(t, []scenario{
		with("a GraphQL query", `POST /g {"query":"query A{me{account}}"} => 200 {"data":{"me":{"account":"$1"}}}`, "<A>", "<B>", "0 value_changed $.data.me.account"),
		with("a mutation", `POST /g {"query":"fragment F on U{id} mutation{add{...F}}"} => 200 {"data":{"add":[{"id":"$1"}]}}`, "<A>", "<B>", ""),
		with("named as a getter", `POST /pkg.Users/GetUser {} => 200 {"account":"$1"}`, "<A>", "<B>", "0 value_changed $.account"),
		with("named as a search", `POST /b/_search {} => 200 {"scroll":"$2","hits":[{"id":$1}]}`, "6|<A>", "106|<B>", hits),
		with("asked as one", `POST /b {"filter":"x"} => 200 [{"id":$1}]`, "6", "106", "0 value_changed $[*].id"),
		with("answered as one", `POST /b/red {} => 200 {"hits":[{"id":$1}]}`, "6", "106", hits),
		with("a saved search", `POST /searches {"q":"x"} => 200 {"id":$1,"tags":[]}`, "6", "106", ""),
		with("a bulk insert", `POST /b {"rows":[{"t":1}]} => 200 {"results":[{"id":$1}]}`, "6", "106", ""),
	})
}

func TestNoiseIsAKindOfValue(t *testing.T) {
	noisy := func(name, script, recorded, noise, replayed, want string) scenario {
		s := with(name, script, recorded, replayed, want)
		s.noise = with(name, script, noise, "", "").recorded
		return s
	}
	const one, changed = `GET /x => 200 "$1"`, "0 value_changed $"
	const linked = `GET /x => 200 [{"id":"$1"},{"id":"$2"},{"ref":"$3"}]`
	check(t, []scenario{
		noisy("a time near its offset", one, "2026-03-01T10:05:00Z", "2026-03-01T11:06:00Z", "2026-03-02T10:08:00Z", ""),
		noisy("a time two hours off", one, "2026-03-01T10:00:00Z", "2026-03-01T11:00:00Z", "2026-03-02T12:00:00Z", changed),
		noisy("a time with no offset to keep", one, "2026-02-01T10:00:00Z", "2026-02-11T11:00:00Z", "2026-03-02T12:00:00Z", ""),
		noisy("no time at all", one, "2026-02-01T10:00:00Z", "2026-02-11T11:00:00Z", "never", changed),
		noisy("ids", linked, "a1b2|c3d4|a1b2", "e5f6|a7b8|e5f6", "c9d0|e1f2|c9d0", ""),
		noisy("a wrong link", linked, "a1b2|c3d4|a1b2", "e5f6|a7b8|e5f6", "c9d0|e1f2|e1f2", "0 value_changed $[*].ref"),
		noisy("a link that is picked at random", linked, "a1b2|c3d4|a1b2", "e5f6|a7b8|a7b8", "c9d0|e1f2|e1f2", ""),
		noisy("a number in a sentence", one, "load 0.52 ok", "load 0.57 ok", "load 1 ok", ""),
		noisy("not the words around it", one, "load 0.52 ok", "load 0.57 ok", "load 0.6 failing", changed),
		noisy("free text", one, "carpe diem", "veni vidi", "alea iacta est", ""),
		noisy("not its absence", one, "carpe diem", "veni vidi", "", changed),
	})
}

func TestExcerptsShowWhatDiffers(t *testing.T) {
	filler := strings.Repeat("<p>some text</p>", 40)
	for _, c := range []struct {
		scenario
		want string
	}{
		{with("", `GET /x => 200 <i>$1</i>`+filler+`<b>$2</b>`+filler, "Mar 1, 2026|3 items", "Mar 2, 2026|9 items", ""), "<b>9 items"},
		{with("", `GET /x => 200 `+filler+`<input name="nonce" value="abcd$1">`+filler, "1e2f3a4b5c6d", "9z8y7x6w5v4u", ""), `name="nonce"`},
		{with("", `POST /x => 201 {"id":$1}`+"\n"+`GET /x => 200 {"id":1}`, "1", "2", ""), "another id"},
	} {
		results := c.results(t)
		recorded, replayed := results[len(results)-1].Differences[0].Values()
		if recorded == replayed || !strings.Contains(replayed, c.want) {
			t.Errorf("%q and %q do not show %q", recorded, replayed, c.want)
		}
	}
}

func TestAPostNamedAsAReadGeneratesNothing(t *testing.T) {
	for _, request := range []string{"/users/by-email {}", "/users.info {}", "/users:batchGet {}", "/users/_mget {}", "/users/retrieve {}", "/suggest {}", `/graphql {"operationName":"GetUser"}`} {
		check(t, []scenario{with(request, "POST "+request+` => 200 {"users":["$1"]}`, "<A>", "<B>", "0 value_changed $.users[*]")})
	}
}

func TestACodeOfLettersIsGeneratedOnceItIsUsed(t *testing.T) {
	const link = `POST /links => 201 {"code":"$1"}` + "\nGET /links/$1 => 200"
	check(t, []scenario{
		with("drawn", link, "aXeq", "Ubol", ""),
		with("words", link, "open", "shut", "0 value_changed $.code; 1 no_partner"),
	})
}
