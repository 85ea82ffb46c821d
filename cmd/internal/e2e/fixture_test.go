package e2e

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/cmd/internal/demo"
	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/notify"
	"shipgrade/web/app/retention"
	"shipgrade/web/app/workflows"
	"shipgrade/web/wire"
)

var newFixture = flag.Bool("new-fixture", false, "write the fixture of this version's format, if it has none")

const (
	fixtureAdmin    = "sample-admin"
	fixturePassword = "sample password"
	// fixtureService has the rows that the demo lacks. It alone has a webhook, and nothing that could trigger it.
	fixtureService = "sample"
)

// fixtureKeys open a fixture, and nothing else.
type fixtureKeys struct {
	Note          string    `json:"note"`
	WrittenAt     time.Time `json:"written_at"`
	Token         string    `json:"token"`
	SignOnSession string    `json:"sign_on_session"`
	Invitation    string    `json:"invitation"`
}

func fixturePath(format int64, extension string) string {
	return fmt.Sprintf("testdata/format-%d.%s", format, extension)
}

// writeFixture has the product fill every table with sample data. It never replaces a fixture.
func writeFixture(t *testing.T) {
	if _, err := os.Stat(fixturePath(db.Format(), "db.gz")); !errors.Is(err, fs.ErrNotExist) {
		t.Fatal("this format has its fixture")
	}
	dir, now := t.TempDir(), time.Now().UTC().Truncate(time.Second)
	live, whole := filepath.Join(dir, "live.db"), filepath.Join(dir, "whole.db")
	b := openBackend(t, live)
	keys := fixtureKeys{Note: "Sample data: these open only the database beside this file.", WrittenAt: now}
	var err error
	keys.Token, err = demo.Seed(t.Context(), b.store, now)
	clitest.Check(t, err)
	b.setClock(now.AddDate(-2, 0, 0))
	clitest.Check(t, b.sendSample("closed", "old", 0, wire.ShardInput{}))
	b.setClock(now)
	b.addSampleResults()
	b.addSamplePeople(&keys)
	clitest.Check(t, b.store.Update(t.Context(), func(tx *db.Tx) error { return tx.CreateLooseSet(t.Context(), "sample set", now) }))

	clitest.Check(t, db.Backup(t.Context(), live, whole))
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, errWrite := packer.Write([]byte(clitest.Read(t, whole)))
	keysText, errKeys := json.Marshal(keys, jsontext.WithIndent("  "))
	clitest.Check(t, errors.Join(errWrite, packer.Close(), errKeys))
	clitest.Write(t, ".", fixturePath(db.Format(), "db.gz"), packed.String())
	clitest.Write(t, ".", fixturePath(db.Format(), "json"), string(keysText)+"\n")
	clitest.Write(t, ".", fixturePath(db.Format(), "txt"), b.inventory())
}

// setClock gives the backend an App whose time stands still, and that sends no webhooks.
func (b *backend) setClock(now time.Time) {
	b.app = workflows.New(b.store, workflows.Options{Now: func() time.Time { return now }, GroupRoles: accounts.GroupRoles{"sample group": app.Viewer}})
}

func sampleReport(build, branch string, passed int64, shard wire.ShardInput) *wire.SubmitInput {
	in := &wire.SubmitInput{Labels: grader.Labels{Service: fixtureService, Build: build, Branch: branch}, ShardInput: shard}
	in.Measurements = &grader.Measurements{Regression: &grader.Rate{Passed: passed, Total: 10}}
	return in
}

func (b *backend) sendSample(build, branch string, passed int64, shard wire.ShardInput) error {
	_, err := b.app.Grading.Submit(b.t.Context(), app.Operator(), sampleReport(build, branch, passed, shard), app.Retry{})
	return err
}

// sendKeyed sends the same request each time, with an idempotency key.
func (b *backend) sendKeyed() *report.Report {
	r, err := b.app.Grading.Submit(b.t.Context(), app.Operator(), sampleReport("v1", "", 0, wire.ShardInput{}), app.Retry{Key: "sample key", BodyHash: "sample"})
	clitest.Check(b.t, err)
	return r
}

func sampleShard(number int) wire.ShardInput {
	return wire.ShardInput{RunKey: "sample run", Shard: number, ShardCount: 2}
}

func (b *backend) addSampleResults() {
	t, ctx := b.t, b.t.Context()
	b.sendKeyed()
	_, err := b.app.Webhooks.Create(ctx, app.Operator(), notify.WebhookInput{
		Name: "sample chat", URL: "https://chat.invalid/sample", Service: fixtureService, AcceptanceEnding: new(false),
	})
	clitest.Check(t, err)
	clitest.Check(t, b.sendSample("v2", "", 10, sampleShard(1)))
	clitest.Check(t, b.sendSample("v2", "", 10, sampleShard(2)))
	clitest.Check(t, b.app.Webhooks.Deliver(ctx)) // which, with no sender, leaves the message failed and not waiting
	dropped, err := b.app.Retention.Retain(ctx, 365)
	clitest.Check(t, err)
	clitest.Equal(t, "dropped", dropped, retention.Dropped{Reports: 1})
}

func (b *backend) addSamplePeople(keys *fixtureKeys) {
	t, ctx := b.t, b.t.Context()
	link, err := b.app.Accounts.Invite(ctx, app.Operator(), accounts.InviteInput{Name: fixtureAdmin, Role: app.Admin})
	clitest.Check(t, err)
	_, err = b.app.Accounts.UseLink(ctx, link, "", fixturePassword)
	clitest.Check(t, err)
	keys.Invitation, err = b.app.Accounts.Invite(ctx, app.Operator(), accounts.InviteInput{Name: "sample-invited", Role: app.Member})
	clitest.Check(t, err)
	keys.SignOnSession, err = b.app.Accounts.SignOn(ctx, sampleIdentity("sample-signed-on"))
	clitest.Check(t, err)
	_, err = b.app.Accounts.SignIn(ctx, "sample-stranger", "a wrong password", "192.0.2.1")
	clitest.Equal(t, "a stranger is refused", errors.Is(err, app.ErrUnauthorized), true)
	clitest.Check(t, b.store.Update(ctx, func(tx *db.Tx) error { return tx.AddSentForm(ctx, "sample form", keys.WrittenAt.Add(time.Hour)) }))
}

func sampleIdentity(name string) accounts.Identity {
	return accounts.Identity{Issuer: "https://provider.invalid", Subject: "sample subject", Name: name, Groups: []string{"sample group"}}
}
