package e2e

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/net/http/httpguts"

	"shipgrade/db/dbtest"
	"shipgrade/web"
	"shipgrade/web/app"
	"shipgrade/web/app/workflows"
	"shipgrade/web/wire"
)

var sweep = flag.Bool("sweep", false, "put every awkward value into every slot of every route, which takes minutes")

var fuzzCaller = caller{role: app.Admin, person: true}

// awkward values are those that some layer between a request and a page is known to treat specially.
var awkward = []string{
	"a\x00b", "a\xffb", injected, incompressible(3000), "", "-1", "9223372036854775807", "1e308", "NaN", "null", "[null]",
	"javascript:alert(1)", "//other.test/%", "9999-12-31", `"0000-01-01T00:00:00+23:59"`, "9223372036854775807_-1_a", strings.Repeat("𝕏", 200),
}

// incompressible text cannot be shrunk to fit into an index of PostgreSQL.
func incompressible(length int) string {
	var text []byte
	for len(text) < length {
		text = fmt.Appendf(text, "%x", sha256.Sum256(text))
	}
	return string(text[:length])
}

const fullEvidence = `"sources": [{"name": "a.xml", "kind": "JUnit XML", "bytes": 9, "families": ["regression"]}], "notices": ["Skipped a file."],
	"measurements": {"regression": {"passed": 8, "total": 10, "left_out": [{"reason": "skipped", "count": 1}],
		"findings": [{"check": "body", "endpoint": "GET /a", "field": "$.total", "detail": "1, not 2", "count": 2}]},
	"performance": {"transactions": 90, "latency_ms": {"p50": 8, "p99": 40}, "recorded_p99_ms": 39}, "resilience": {"cause": "no_rule_fired"},
	"security": {"scanned": 9, "findings": [{"check": "cookie_flags", "severity": "high"}]}}`

// fullCalls reach the inputs that count only beside others, which the role table's calls leave out.
var fullCalls = []call{
	{"POST /api/v1/reports", senders, 201, writes, `{"service": "$service", "build": "v1", ` + fullEvidence + `}`},
	{"POST /api/v1/reports", senders, 201, writes, `{"service": "$service", "run_key": "k", "shard": 1, "shard_count": 2, ` + fullEvidence + `}`},
	{"POST /api/v1/reports/$running/finish", deciders, 200, writes, `{"status": "error", "error": "it broke"}`},
	{"POST /reports/$report/accept", admins, 303, writes, "kind=glob&family=regression&glob=/orders/*&" + termsForm},
	{"GET /reports/$report/accept?kind=glob&family=regression&glob=/orders/*", admins, 200, reads, ""},
	{"GET /reports/$report/families/$family", readers, 200, reads, ""},
	{"GET /reports/$report/compare", readers, 200, reads, ""},
	{"GET /acceptances?q=$acceptance", readers, 200, reads, ""},
	{"GET /configs/$usedConfig?section=replay", readers, 200, reads, ""},
	{"GET /configs/$usedConfig?section=quality", readers, 200, reads, ""},
	{"GET /configs/$usedConfig?section=rollout", readers, 200, reads, ""},
}

// Whatever stands in one slot of a valid request, the server does not fail, its reply is well formed,
// a refusal stores nothing, and what it does store can be shown.
func FuzzEveryRoute(f *testing.F) {
	p := newProber(f)
	for i := range p.calls {
		f.Add(uint16(i), uint16(i), awkward[i%len(awkward)])
	}
	f.Fuzz(func(t *testing.T, call, slot uint16, value string) {
		p.probe(t, p.calls[int(call)%len(p.calls)], int(slot), value)
	})
}

func TestEverySlotTakesEveryAwkwardValue(t *testing.T) {
	if !*sweep {
		t.Skip("it takes minutes; make fuzz runs it, with -sweep")
	}
	for i, value := range awkward {
		t.Run(strconv.Itoa(i), func(t *testing.T) { newProber(t).sweep(t, value) })
	}
}

// sweep ends with every page and list as it is, since they now show whatever was stored.
func (p *prober) sweep(t *testing.T, value string) {
	for _, c := range p.calls {
		for slot, slots := 0, 1; slot < slots; slot++ {
			slots = p.probe(t, c, slot, value)
		}
	}
	for _, c := range p.calls {
		if strings.HasPrefix(c.request, "GET ") {
			check(t, p.flaw(p.sceneOf(t, c).prepare(c)()))
		}
	}
	t.Logf("statuses for %.20q: %v", value, p.statuses)
}

// A prober keeps one site for all inputs, since making it costs more than many requests. The site
// has no sender, so no webhook is ever called.
type prober struct {
	site    *site
	changes changeCounter
	calls   []call
	stage   *stage
	names   map[string]*inputNames
	// scenes holds the fixtures of each call, until it changes them.
	scenes   map[string]*scene
	statuses map[int]int
}

func newProber(t testing.TB) *prober {
	s := &site{db: dbtest.New(t)}
	s.store = dbtest.Open(t, s.db)
	s.options = web.Options{UploadDir: t.TempDir(), Log: slog.New(slog.NewTextHandler(&s.log, &slog.HandlerOptions{Level: slog.LevelError}))}
	behindProxies(&s.options)
	return &prober{
		site: s.restart(workflows.Options{}), changes: countChanges(t, s.db),
		calls: slices.Concat(pageCalls, apiCalls, fullCalls), scenes: map[string]*scene{}, statuses: map[int]int{},
	}
}

// probe makes a call with value in one of its slots, and returns how many it has.
func (p *prober) probe(t *testing.T, c call, nth int, value string) int {
	sc := p.sceneOf(t, c)
	d := sc.draft(c)
	slots := slotsOf(c, d, p.names[routeOf(c.request)])
	slot, contentType := slots[nth%len(slots)], contentTypeOf(d)
	slot.fill(&d, value)
	if !d.canBeSent() {
		return len(slots)
	}
	before := p.changes.count(t)
	r := sc.caller.sendDraft(d, contentType)
	wrote := p.changes.count(t) != before
	p.statuses[r.status]++
	if wrote {
		delete(p.scenes, c.request+c.body)
	}
	if err := p.judge(sc, c, r, wrote); err != nil {
		t.Errorf("%s with %.80q as %q: %.600s", c.request, value, slot.name, err)
	}
	return len(slots)
}

func (p *prober) sceneOf(t *testing.T, c call) *scene {
	p.site.t = t
	if p.stage == nil {
		p.stage = newStage(p.site)
		p.names = p.stage.namesByRoute()
	}
	if p.scenes[c.request+c.body] == nil {
		p.site.elapsed.Store(0) // fixtures move the clock, which would pass the dates in the calls
		sc := p.stage.newScene(fuzzCaller)
		// An address of its own keeps the scene from being throttled for the wrong passwords of others.
		sc.caller.address = "10.0.0.1:4000"
		sc.caller.header.Set("X-Forwarded-For", fmt.Sprintf("2001:db8:%x::1", uint16(p.stage.scenes)))
		p.scenes[c.request+c.body] = sc
	}
	return p.scenes[c.request+c.body]
}

var linkToPage = regexp.MustCompile(`"url":"` + origin + `(/(?:reports|quality|rollouts)/[\w/]+)"`)

func (p *prober) judge(sc *scene, c call, r *reply, wrote bool) error {
	countsAttempts := c.effect == setsPassword || c.request == "POST /sign-in"
	if wrote && (c.effect == reads && strings.HasPrefix(c.request, "GET ") || r.status >= http.StatusBadRequest && !countsAttempts) {
		return fmt.Errorf("status %d, but it stored something", r.status)
	}
	shown, _, _ := strings.Cut(r.header.Get("Location"), "#")
	if link := linkToPage.FindStringSubmatch(r.body); link != nil {
		shown = link[1]
	}
	if _, err := url.ParseRequestURI(shown); p.flaw(r) == nil && wrote && err == nil && !strings.Contains(shown, " ") {
		r = sc.other.get(shown)
	}
	return p.flaw(r)
}

func (p *prober) flaw(r *reply) error {
	if r.status >= http.StatusInternalServerError {
		log := strings.TrimSpace(p.site.log.String())
		return fmt.Errorf("%.80s: status %d: %s", r.request, r.status, log[strings.LastIndex(log, "\n")+1:])
	}
	if err := r.malformed(); err != nil {
		return fmt.Errorf("%.80s: %w", r.request, err)
	}
	return nil
}

func (sc *scene) draft(c call) (d draft) {
	method, address, _ := strings.Cut(sc.expand(c.request), " ")
	d.method, d.body = method, sc.expand(c.body)
	d.path, d.query, _ = strings.Cut(address, "?")
	return d
}

func contentTypeOf(d draft) string {
	switch {
	case strings.HasPrefix(d.body, "--"):
		return multipartType
	case strings.HasPrefix(d.path, wire.Prefix):
		return "application/json"
	}
	return "application/x-www-form-urlencoded"
}

// canBeSent is false for what net/http refuses before any handler sees it.
func (d draft) canBeSent() bool {
	_, err := url.ParseRequestURI(d.path + "?" + d.query)
	return err == nil && !strings.Contains(d.query, " ") && httpguts.ValidHeaderFieldValue(d.headerValue)
}

// sendDraft leaves the client's cookie as it is, whatever the reply.
func (c *client) sendDraft(d draft, contentType string) *reply {
	sender := c.with("Content-Type", contentType)
	if d.header != "" {
		sender.header.Set(d.header, d.headerValue)
	}
	return sender.do(d.method, d.path+"?"+d.query, contentType, strings.NewReader(d.body))
}
