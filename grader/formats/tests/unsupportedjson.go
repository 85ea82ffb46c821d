package tests

import (
	"io"

	"shipgrade/grader/formats/internal/scan"
)

// Unsupported is what a file of a test runner's results shows, though no reader takes it.
type Unsupported struct {
	// Runner names the format, and is empty for any other file.
	Runner   string
	Failures int64
	// AttemptOf is set where the file is one attempt of a test. Only the one that Ended last counts.
	AttemptOf string
	Ended     float64
}

// unsupportedJSON holds the top-level keys that tell Allure's and Newman's results.
type unsupportedJSON struct {
	uuid, historyID, status string
	stop                    float64
	// hasSteps is for any key that only Allure has beside those.
	hasSteps bool
	// hasStats is whether it has Newman's, and declaresFailure whether they or the run's error show one.
	hasStats, declaresFailure bool
	// failures holds Newman's by request and test, since its JUnit joins the iterations.
	failures map[newmanFailure]bool
}

type newmanFailure struct {
	Source struct {
		ID string `json:"id"`
	} `json:"source"`
	Error struct {
		Test string `json:"test"`
	} `json:"error"`
}

// inspectJSON knows the results whose failures no pattern can count.
func inspectJSON(text io.Reader) Unsupported {
	tokens, found := scan.NewJSON(text, scan.DefaultLimits()), unsupportedJSON{failures: map[newmanFailure]bool{}}
	_ = tokens.Members(func(key string) error { return found.member(tokens, key) }) // most such files are something else
	switch {
	case found.hasStats && found.declaresFailure:
		return Unsupported{Runner: "Newman JSON", Failures: max(int64(len(found.failures)), 1)}
	case found.hasStats:
		return Unsupported{Runner: "Newman JSON", Failures: int64(len(found.failures))}
	case found.status == "" || found.historyID == "" && !found.hasSteps || found.uuid == "":
		return Unsupported{}
	}
	attempt := Unsupported{Runner: "Allure JSON", AttemptOf: found.historyID, Ended: found.stop}
	if isFailedStatus(found.status) {
		attempt.Failures = 1
	}
	return attempt
}

func (u *unsupportedJSON) member(tokens *scan.JSON, key string) error {
	switch key {
	case "uuid":
		return tokens.Decode(&u.uuid)
	case "historyId":
		return tokens.Decode(&u.historyID)
	case "status":
		return tokens.Decode(&u.status)
	case "stop":
		return tokens.Decode(&u.stop)
	case "steps", "stage", "statusDetails", "testCaseId", "fullName":
		u.hasSteps = true
	case "run":
		return tokens.Members(func(key string) error { return u.newmanMember(tokens, key) })
	}
	return tokens.Skip()
}

func (u *unsupportedJSON) newmanMember(tokens *scan.JSON, key string) error {
	switch {
	case key == "stats":
		return tokens.Member("assertions", func() error {
			u.hasStats = true
			return tokens.Member("failed", func() error {
				var failed int64
				err := tokens.Decode(&failed)
				u.declaresFailure = failed > 0
				return err
			})
		})
	case key == "error" && tokens.PeekKind() != 'n':
		u.declaresFailure = true
	case key == "failures":
		return tokens.List(func(*scan.JSON) error {
			var failure newmanFailure
			err := tokens.Decode(&failure)
			if int64(len(u.failures)) < scan.DefaultLimits().ListLength {
				u.failures[failure] = true
			}
			return err
		})
	}
	return tokens.Skip()
}
