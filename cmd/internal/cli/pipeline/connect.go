package pipeline

import (
	"errors"
	"os"
	"strings"
	"time"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/client"
)

const tokenVariable = "SHIPGRADE_TOKEN"

// serverFlags say which server a command talks to. The token comes from the environment alone,
// where other users of the machine and the job's log do not see it.
type serverFlags struct {
	Server   string        `required:"" help:"The server to call with the token in SHIPGRADE_TOKEN, such as https://shipgrade.example.com." placeholder:"URL"`
	RetryFor time.Duration `default:"20s" help:"How long to keep trying while the server is down or failing."`
}

func (f *serverFlags) connect(c *console.Console) (*client.Client, error) {
	token := strings.TrimSpace(os.Getenv(tokenVariable))
	if token == "" {
		return nil, errors.New("SHIPGRADE_TOKEN is not set; an admin makes a token with: shipgrade token create --name ci --role submitter")
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("SHIPGRADE_TOKEN must hold a token and nothing else")
	}
	return client.New(f.Server, token, f.RetryFor, func(err error) { c.Notef("Trying again: %v", err) })
}
