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

func TestOtherRepeatedReadsAreAllCompared(t *testing.T) {
	check(t, []scenario{
		runs("a counter", each(`GET /n => 200 {"n":#}`, 1, 2), each(`GET /n => 200 {"n":#}`, 0, 2), "0 value_changed $.n"),
		runs("a state that comes back", polled("on off on off"), polled("off off on off"), "1 value_changed $.phase"),
		runs("a write between them", polled("off")+polled("on"), polled("on")+polled("on"), "1 value_changed $.phase"),
		runs("what can be read once", "GET /s => 200 a\nGET /s => 404", "GET /s => 200 b\nGET /s => 404", "0 body_changed $"),
	})
}
