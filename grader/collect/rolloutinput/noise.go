package rolloutinput

import (
	"errors"
	"regexp"

	"shipgrade/grader/collect"
	"shipgrade/grader/rollout"
)

// secondBaseline is what sources call a second run of the baseline.
const secondBaseline rollout.Side = "second baseline"

// checkNoise refuses a second run that is not of the baseline's kind, or that is the candidate and would excuse all that it changed.
func (r *builder) checkNoise(baseline, noise, candidate scenarioFile) error {
	switch {
	case noise.File == nil:
		return nil
	case (noise.traffic == nil) != (baseline.traffic == nil):
		return collect.InFile(baseline.Name+" and "+noise.Name, errors.New("one is recorded traffic and the other is not"))
	case candidate.File != nil && r.checkDistinct(Pair{noise.Input, candidate.Input}) != nil:
		return collect.InFile(noise.Name, errors.New("it is the candidate's output; give a second run of the baseline"))
	}
	return nil
}

// token is a word or a number, or any other character.
var token = regexp.MustCompile(`[\pL\pN_]+(?:\.\pN+)?|.`)

// excuseNoise takes a line of noise for each of the baseline's. A line of the candidate that differs only
// in tokens which differ between those two becomes the baseline's.
func excuseNoise(baseline []string, noise *lineStream, candidate []string) {
	for i := 0; i < len(baseline) && len(noise.pending()) > 0; i++ {
		again := noise.unread[0]
		noise.unread = noise.unread[1:]
		if baseline[i] != candidate[i] && baseline[i] != again && differsOnlyInNoise(baseline[i], again, candidate[i]) {
			candidate[i] = baseline[i]
		}
	}
}

func differsOnlyInNoise(baseline, again, candidate string) bool {
	a, n, b := token.FindAllString(baseline, -1), token.FindAllString(again, -1), token.FindAllString(candidate, -1)
	if len(a) != len(n) || len(a) != len(b) {
		return false
	}
	for i := range a {
		if a[i] != b[i] && a[i] == n[i] {
			return false
		}
	}
	return true
}
