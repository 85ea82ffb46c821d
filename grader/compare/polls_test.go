package compare

import (
	"strings"
	"testing"
)

// polled is a job and a read of it for each state.
func polled(states string) string {
	text := "POST /jobs => 202\n"
	for state := range strings.FieldsSeq(states) {
		text += `GET /job => 200 {"phase":"` + state + `"}` + "\n"
	}
	return text
}

func TestOnlyTheEndOfAPollIsCompared(t *testing.T) {
	check(t, []scenario{
		runs("a shorter poll", polled("queued busy done"), polled("done"), ""),
		runs("a longer one", polled("busy done"), polled("queued queued busy done"), ""),
		runs("work that was done at once", polled("done"), polled("busy done"), ""),
		runs("another end", polled("busy done"), polled("busy busy failed"), "2 value_changed $.phase"),
		runs("no end", polled("busy done"), polled("busy busy busy"), "2 value_changed $.phase"),
		runs("an error on the way", polled("busy done"), "POST /jobs => 202\nGET /job => 500\n"+`GET /job => 200 {"phase":"done"}`, "1 status_changed 200 → 500"),
	})
}

func TestAPollMayShowOnlyNumbers(t *testing.T) {
	const progress, count, code = `GET /job => 200 {"progress":#}`, `GET /job => 200 {"done":#,"total":9}`, `GET /job => 200 {"status":#}`
	const pending = `GET /queue => 200 {"pending":#}`
	check(t, []scenario{
		runs("up to 100", each(progress, 10, 60, 100), each(progress, 30, 100), ""),
		runs("up to the total", each(count, 1, 4, 9), each(count, 0, 2, 5, 9), ""),
		runs("down to none", each(pending, 3, 0), each(pending, 4, 2, 0), ""),
		runs("a status code", each(code, 1, 1, 2), each(code, 0, 2), ""),
		runs("stuck", each(progress, 10, 100), each(progress, 90), "1 value_changed $.progress"),
		runs("a recording that reaches no end", each(progress, 10, 60), each(progress, 20, 60), "0 value_changed $.progress"),
	})
}

func TestAPollMayEndInANewField(t *testing.T) {
	const waiting, done = "GET /job => 200 {\"n\":1}\n", `GET /job => 200 {"n":1,"result":"fine"}`
	check(t, []scenario{runs("sooner", waiting+waiting+done, waiting+done, "")})
}

func TestARefusalDuringAPollFails(t *testing.T) {
	check(t, []scenario{runs("403", polled("busy done"), "POST /jobs => 202\nGET /job => 403\n"+`GET /job => 200 {"phase":"done"}`, "1 status_changed 200 → 403")})
}

func TestOtherRepeatedReadsAreAllCompared(t *testing.T) {
	check(t, []scenario{
		runs("a counter", each(`GET /n => 200 {"n":#}`, 1, 2), each(`GET /n => 200 {"n":#}`, 0, 2), "0 value_changed $.n"),
		runs("a state that comes back", polled("on off on off"), polled("off off on off"), "1 value_changed $.phase"),
		runs("a write between them", polled("off")+polled("on"), polled("on")+polled("on"), "1 value_changed $.phase"),
		runs("what can be read once", "GET /s => 200 a\nGET /s => 404", "GET /s => 200 b\nGET /s => 404", "0 body_changed $"),
	})
}
