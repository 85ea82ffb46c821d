package regression

import (
	"context"
	"slices"
	"strings"
	"unique"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/compare"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
	"shipgrade/grader/rollout"
	"shipgrade/grader/wording"
)

// Exchanges sends one side's HTTP traffic to a sink, wherever it comes from.
type Exchanges func(*evidence.Sink) error

// shadowTraffic is Regression's collector with the baseline as its recording. A frame is an inbound call.
type shadowTraffic struct {
	*Traffic
	// endpoints holds that of each of the candidate's calls, by its number.
	endpoints []unique.Handle[string]
	notices   []string
}

// CompareTraffic makes a scenario of two sets of exchanges. A frame matches where Regression would
// pass the call. It also returns sentences about what the comparison could not see. Noise, unless nil, is a second run of the baseline.
func CompareTraffic(name string, cfg config.Collection, baseline, noise, candidate Exchanges) (s rollout.Scenario, notices []string, err error) {
	r := collect.NewRun(context.Background(), &collect.Request{Config: config.Config{Collection: cfg}})
	t := &shadowTraffic{Traffic: NewTraffic(r, nil)}
	if t.comparison, err = compare.New(&cfg); err != nil {
		return s, nil, err
	}
	if err := t.read(baseline, collect.Recording); err != nil {
		return s, nil, err
	}
	if noise != nil {
		if err := t.read(noise, collect.Noise); err != nil {
			return s, nil, err
		}
	}
	if err := t.read(candidate, collect.ThisRun); err != nil {
		return s, nil, err
	}
	s = rollout.Scenario{Name: name, BaselineFrames: int64(r.Calls[collect.Recording]), CandidateFrames: int64(r.Calls[collect.ThisRun])}
	err = t.judge(&s)
	return s, t.notices, err
}

func (t *shadowTraffic) read(send Exchanges, as collect.Role) error {
	side := &collect.Source{Role: as}
	t.run.Route(side)
	side.Sink.Notices.Listen(func(sentence string) error {
		t.notices = append(t.notices, sentence)
		return nil
	})
	side.Inbound.Listen(func(c *collect.Call) error {
		if as == collect.ThisRun {
			t.endpoints = append(t.endpoints, unique.Make(c.Endpoint))
		}
		return t.add(c, as)
	})
	return send(&side.Sink)
}

func (t *shadowTraffic) judge(s *rollout.Scenario) error {
	paired, bodiless := make([]bool, len(t.endpoints)), 0
	for result := range t.comparison.Results(t.run.Ctx) {
		if result.Replayed != compare.NoPartner {
			paired[result.Replayed] = true
		}
		if result.BodyUnknown {
			bodiless++
		}
		one := newResultSum()
		if err := one.add(&result, collect.PlainName(result.Endpoint), t.brokenIfAllFailed(&result)); err != nil {
			return err
		}
		if one.passed > 0 {
			s.MatchedFrames++
		} else if s.First == nil {
			s.First = divergence(s.MatchedFrames+1, &result, one.findings)
		}
	}
	if extra := slices.Index(paired, false); extra >= 0 && s.First == nil {
		s.First = &rollout.Divergence{Frame: s.MatchedFrames + 1, Candidate: new(t.endpoints[extra].Value())}
	}
	if bodiless > 0 {
		t.notices = append(t.notices, "Only the status was compared for "+wording.Plural(bodiless, "call")+", since a capture left the response body out.")
	}
	if s.Compared() == 0 {
		t.notices = append(t.notices, "There is no inbound call to compare.")
	} else if s.CandidateFrames > 0 && t.onlyErrors() {
		t.notices = append(t.notices, "The candidate gave only 5xx answers or none, so no frame counts as matched.")
	}
	return nil
}

// divergence shows a call that did not pass as its finding would.
func divergence(frame int64, result *compare.Result, findings collect.FindingSet) *rollout.Divergence {
	d := &rollout.Divergence{Frame: frame, Where: result.Endpoint}
	for _, f := range findings {
		switch f.Check {
		case grader.CheckFieldAdded:
		case compare.CheckNoPartner:
			d.Baseline = &f.Recorded
		case checkCallFailed, checkCallUnanswered:
			d.Baseline, d.Candidate = &f.Detail, &f.Detail
		case compare.CheckStatusChanged:
			d.Where, d.Baseline, d.Candidate = d.Where+" status", &f.Recorded, &f.Replayed
		default:
			field, _, _ := strings.Cut(f.Field, ", ") // the values are those of the first
			d.Where, d.Baseline, d.Candidate = d.Where+" "+field, &f.Recorded, &f.Replayed
		}
	}
	return d
}
