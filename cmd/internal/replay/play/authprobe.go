package play

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/compare/script"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
	"shipgrade/grader/wording"
)

const maxProbes = 25

// probes picks one recorded 2xx call with the credential for each endpoint: the last whose subject
// no later call deletes, since a 404 would say nothing about who may ask. Reads come first.
func (p *Player) probes() (picked []*script.Step) {
	config := p.config.Replay.AuthProbe
	deleted, places, stale := map[string]bool{}, map[string]int{}, map[string]bool{}
	deletedIDs := map[string]bool{}
	for i := range slices.Backward(p.script.Steps) {
		step := &p.script.Steps[i]
		if step.Status/100 != 2 {
			continue
		}
		e := step.RecordedRequest()
		if e.Method == http.MethodDelete {
			path := strings.TrimRight(e.URL.Path, "/")
			deleted[path], deletedIDs[path[strings.LastIndexByte(path, '/')+1:]] = true, true
		}
		if !script.IsSafe(e.Method) && !config.AllowUnsafe || e.Method == http.MethodOptions ||
			!dropCredential(e.Request.Header.Clone(), config) && !dropCredential(p.credentials.headers[step.Number].Clone(), config) {
			continue
		}
		gone := false
		for path := e.URL.Path; path != "" && !gone; path = path[:max(strings.LastIndexByte(path, '/'), 0)] {
			gone = deleted[path]
		}
		for _, values := range e.Query() {
			gone = gone || slices.ContainsFunc(values, func(v string) bool { return deletedIDs[v] })
		}
		if at, known := places[step.Endpoint]; !known {
			places[step.Endpoint], stale[step.Endpoint], picked = len(picked), gone, append(picked, step)
		} else if stale[step.Endpoint] && !gone {
			picked[at], stale[step.Endpoint] = step, false
		}
	}
	rank := func(s *script.Step) int {
		return slices.Index([]string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}, s.Method)
	}
	slices.SortFunc(picked, func(a, b *script.Step) int {
		if rank(a) != rank(b) {
			return rank(a) - rank(b)
		}
		return a.Number - b.Number
	})
	return picked
}

// dropCredential reports whether there was one to drop.
func dropCredential(h http.Header, config config.AuthProbe) (dropped bool) {
	dropped = config.Header != "" && h.Get(config.Header) != ""
	if dropped {
		h.Del(config.Header)
	}
	if config.Cookie == "" || h["Cookie"] == nil {
		return dropped
	}
	var kept []string
	for cookie := range strings.SplitSeq(strings.Join(h["Cookie"], ";"), ";") {
		if name, _, _ := strings.Cut(cookie, "="); strings.TrimSpace(name) == config.Cookie {
			dropped = true
		} else {
			kept = append(kept, strings.TrimSpace(cookie))
		}
	}
	h.Del("Cookie")
	if kept != nil {
		h.Set("Cookie", strings.Join(kept, "; "))
	}
	return dropped
}

// probeAuth sends the probes with the ids of a pass that has ended.
func (r *playRun) probeAuth(ctx context.Context, after *pass) error {
	config, probes := r.config.Replay.AuthProbe, r.probes()
	if len(probes) == 0 {
		return r.reportUnverified(grader.Medium, []string{""},
			"The auth probe sent nothing: no recorded 2xx call that it may repeat has the header or cookie that the test config names.")
	}
	if len(probes) > maxProbes {
		var endpoints []string
		for _, step := range probes[maxProbes:] {
			endpoints = append(endpoints, step.Endpoint)
		}
		detail := "The auth probe tried the first " + wording.Commas(maxProbes) + " of " + wording.Plural(len(probes), "endpoint") + "."
		if err := cmp.Or(r.notice(detail), r.reportUnverified(grader.Low, endpoints, detail+" Replay this one from a recording of its own.")); err != nil {
			return err
		}
		probes = probes[:maxProbes]
	}
	r.beginStage("Probing authentication", len(probes))
	r.startMockPass(evidence.Replay{})
	var notFound []string
	for _, step := range probes {
		e := r.request(after, step)
		e.AuthProbe = dropCredential(e.Request.Header, config)
		if _, err := r.send(ctx, e, step); err != nil {
			return err
		}
		if e.Status == http.StatusNotFound {
			notFound = append(notFound, wording.Clip(mask.Text(step.Endpoint), 100))
		}
	}
	if len(notFound) > 0 {
		return r.notice("The auth probe takes a 404 for a refusal at " + wording.Plural(len(notFound), "endpoint") + ", the first being " + notFound[0] + ".")
	}
	return nil
}

// reportUnverified gives Security a finding for each endpoint that the probe did not try.
func (r *playRun) reportUnverified(severity grader.Severity, endpoints []string, detail string) error {
	scan := &grader.Scan{}
	for _, endpoint := range endpoints {
		scan.Findings = append(scan.Findings, grader.Finding{Check: grader.CheckAuthUnverified, Severity: severity, Endpoint: endpoint, Detail: detail, Count: 1})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sink.Measurements.Send(&grader.Measurements{Security: scan})
}
