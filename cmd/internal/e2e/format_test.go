package e2e

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/grader"
	"shipgrade/grader/release"
	"shipgrade/grader/wording"
	"shipgrade/web"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/reports"
	"shipgrade/web/wire"
)

const (
	firstFormat = 7
	// firstWithKeys is the first format whose fixture has rows in every table.
	firstWithKeys = 8
)

// unpackFormat copies out a database that a released version wrote, with the demo's sample
// history in it. These files are never written again: a new format adds one of its own.
func unpackFormat(t *testing.T, format int64) string {
	packed, err := os.Open(fixturePath(format, "db.gz"))
	clitest.Check(t, err)
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	clitest.Check(t, err)
	content, err := io.ReadAll(unpacked)
	clitest.Check(t, err)
	return clitest.Write(t, t.TempDir(), "old.db", string(content))
}

// openFormat opens a fixture on the engine under test.
func openFormat(t *testing.T, format int64) *backend {
	path := unpackFormat(t, format)
	if location := dbtest.New(t); db.IsPostgres(location) {
		clitest.Run(t, "copy", "--db", path, "--to", location).Want(0)
		path = location
	}
	return openBackend(t, path)
}

// inventory lists the reports, acceptances and configs of a database, and the decision on each
// build, whose bundle must still verify.
func (b *backend) inventory() string {
	var lines strings.Builder
	ctx, by := b.t.Context(), app.Operator()
	reports, err := b.app.Reports.Summaries(ctx, by, reports.Query{Limit: 200})
	clitest.Check(b.t, err)
	decided := map[grader.Labels]bool{}
	for _, r := range reports.Items {
		fmt.Fprint(&lines, r.ID, " ", r.Service, " ", r.Build, " ", r.Verdict, " ", wording.ScoreText(r.Score))
		whole := b.whole(r.ID)
		for _, row := range whole.Readiness.Families {
			fmt.Fprintf(&lines, " %s:%d", row.Letter, len(whole.Measurements.Findings(row.Family)))
		}
		fmt.Fprintln(&lines)
		if build := (grader.Labels{Service: r.Service, Build: r.BuildName()}); build.Build != "" && !decided[build] {
			decided[build] = true
			bundle, err := b.app.Releases.Bundle(ctx, by, r.Service, wire.ReleaseQuery{Build: build.Build})
			clitest.Check(b.t, err)
			verifier := "a later version"
			if slices.ContainsFunc(bundle.Readiness, func(r release.Report) bool { return r.Basis != nil && r.Basis.Rules < grader.RulesVersion }) { // not even the server that bundled it has its words
				verifier = bundle.WrittenBy
			}
			clitest.Equal(b.t, "differences in the bundle of "+r.Service+" "+r.Build, bundle.Verify(verifier), nil)
			fmt.Fprintln(&lines, "release", r.Service, r.Build, bundle.Decision.Verdict, len(bundle.Quality), len(bundle.Rollout))
		}
	}
	ledger, err := b.app.Acceptances.Ledger(ctx, by, acceptances.LedgerQuery{State: "all"})
	clitest.Check(b.t, err)
	for _, a := range ledger.Items {
		fmt.Fprintln(&lines, "acceptance", a.ID, a.Service, a.Until, a.Reason)
	}
	configs, err := b.app.Configs.List(ctx, by)
	clitest.Check(b.t, err)
	for _, c := range configs {
		fmt.Fprintln(&lines, "config", c.Name, c.Version, c.Services, c.Settings().Families[grader.Regression].Rungs)
	}
	return lines.String()
}

func TestThisFormatHasAFixtureWithRowsInEveryTable(t *testing.T) {
	if *newFixture {
		writeFixture(t)
	}
	if _, err := os.Stat(fixturePath(db.Format(), "db.gz")); err != nil {
		t.Fatalf("%v\nGive writeFixture rows for what the migration adds, and run: go test ./cmd/internal/e2e -run %s -new-fixture", err, t.Name())
	}
	file := dbtest.SQL(t, unpackFormat(t, db.Format()))
	number := func(query string) (n int64) {
		clitest.Check(t, file.QueryRow(query).Scan(&n))
		return n
	}
	clitest.Equal(t, "its format", number(`SELECT max(version_id) FROM goose_db_version`), db.Format())
	clitest.Equal(t, "deliveries that a server would send", number(`SELECT count(*) FROM deliveries WHERE due_at <> 0`), 0)
	var tables string
	clitest.Check(t, file.QueryRow(`SELECT group_concat(name) FROM sqlite_schema WHERE type = 'table'`).Scan(&tables))
	for table := range strings.SplitSeq(tables, ",") {
		if number(`SELECT count(*) FROM `+table) == 0 {
			t.Errorf("the table %s is empty", table)
		}
	}
}

func TestADatabaseOfEveryReleasedFormatOpensWhole(t *testing.T) {
	for format := int64(firstFormat); format <= db.Format(); format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) {
			b := openFormat(t, format)
			clitest.Equal(t, "what it holds", b.inventory(), clitest.Read(t, fixturePath(format, "txt")))
			if format < firstWithKeys {
				return
			}
			var keys fixtureKeys
			clitest.Check(t, json.Unmarshal([]byte(clitest.Read(t, fixturePath(format, "json"))), &keys))
			b.setClock(keys.WrittenAt)
			b.wantItsPeopleLetIn(&keys)
			b.wantItsMemoryOfRequests()
			b.wantEveryPage(t)
		})
	}
}

func TestAStoredAcceptanceForOneUnlabelledBuildIsKeptToItsCommit(t *testing.T) {
	path := unpackFormat(t, 9)
	old := dbtest.SQL(t, path)
	_, err := old.Exec(`UPDATE reports SET build = '', commit_id = 'c0ffee' WHERE id IN (SELECT report_id FROM acceptances);
		UPDATE acceptances SET build = '', this_build_only = TRUE`)
	clitest.Check(t, errors.Join(err, old.Close()))
	ledger, err := openBackend(t, path).app.Acceptances.Ledger(t.Context(), app.Operator(), acceptances.LedgerQuery{State: "all"})
	clitest.Check(t, err)
	clitest.Equal(t, "its build", ledger.Items[0].Build, "c0ffee")
}

func (b *backend) wantItsPeopleLetIn(keys *fixtureKeys) {
	t, ctx := b.t, b.t.Context()
	token, errToken := b.app.Tokens.Actor(ctx, keys.Token)
	session, errSession := b.app.Accounts.SessionActor(ctx, keys.SignOnSession)
	invited, errLink := b.app.Accounts.LinkOwner(ctx, keys.Invitation)
	secret, errSignOn := b.app.Accounts.SignOn(ctx, sampleIdentity("another name"))
	again, errAgain := b.app.Accounts.SessionActor(ctx, secret)
	clitest.Check(t, errors.Join(errToken, errSession, errLink, errSignOn, errAgain))
	clitest.Equal(t, "roles", []app.Role{token.Role, session.Role}, []app.Role{app.Submitter, app.Viewer})
	clitest.Equal(t, "names", []string{session.Name, invited}, []string{"sample-signed-on", "sample-invited"})
	clitest.Equal(t, "who signs on again", again, session)
}

func (b *backend) wantItsMemoryOfRequests() {
	t, ctx := b.t, b.t.Context()
	stored, err := b.app.Reports.Summaries(ctx, app.Operator(), reports.Query{Service: fixtureService, Build: "v1"})
	clitest.Check(t, err)
	clitest.Equal(t, "the report of a retry", b.sendKeyed().ID, stored.Items[0].ID)
	rerun, err := b.app.Grading.Submit(ctx, app.Operator(), sampleReport("v2", "", 9, sampleShard(2)), app.Retry{})
	clitest.Check(t, err)
	clitest.Equal(t, "tests passed with the stored shard", rerun.Measurements.Regression.Passed, 19)
	clitest.Equal(t, "the closed build is refused", errors.Is(b.sendSample("closed", "", 10, wire.ShardInput{}), app.ErrConflict), true)
	hooks, err := b.app.Webhooks.List(ctx, app.Operator())
	clitest.Check(t, err)
	log, err := b.app.Webhooks.Deliveries(ctx, app.Operator(), hooks[0].ID, app.HistoryQuery{})
	clitest.Check(t, err)
	clitest.Equal(t, "deliveries, the stored one and the rerun's", len(log.Items), 2)
}

// wantEveryPage signs in with the stored password, and opens every report and every kind of page.
func (b *backend) wantEveryPage(t *testing.T) {
	address := clitest.Serve(t, web.New(b.app, web.Options{Log: slog.New(slog.DiscardHandler)}).ServeHTTP)
	v := newVisitor(t)
	home := v.post(address+"/sign-in", url.Values{"name": {fixtureAdmin}, "password": {fixturePassword}})
	clitest.Equal(t, "the page after signing in", home.Find("h1").Text(), "Services")
	reports, err := b.app.Reports.Summaries(t.Context(), app.Operator(), reports.Query{Limit: 200})
	clitest.Check(t, err)
	for _, r := range reports.Items {
		page := v.get(address + "/reports/" + r.ID)
		clitest.Equal(t, "the verdict on the page of "+r.ID, strings.TrimSpace(page.Find("#verdict-word").Text()), r.Verdict.Label())
	}
	v.crawl(address, "/reports/:id/test", "/services/:name/test") // older formats have no history of tests
}

func TestEveryCommandLeavesANewerDatabaseUntouched(t *testing.T) {
	notPostgres := strings.Replace(clitest.Serve(t, http.NotFound), "http", "postgres", 1) + "/unused"
	for _, journal := range []string{"WAL", "DELETE"} { // as a server leaves it, and as a backup is
		path := unpackFormat(t, db.Format())
		file := dbtest.SQL(t, path)
		_, err := file.Exec(fmt.Sprintf(`PRAGMA journal_mode = %s; INSERT INTO goose_db_version (version_id, is_applied) VALUES (%d, 1)`, journal, db.Format()+1))
		clitest.Check(t, errors.Join(err, file.Close()))
		before := clitest.Read(t, path)
		untouched := func(command string) {
			clitest.Equal(t, journal+", "+command+": its bytes are the same", clitest.Read(t, path) == before, true)
			clitest.Equal(t, journal+", "+command+": files", names(t, filepath.Dir(path)), []string{filepath.Base(path)})
		}
		for _, command := range []string{
			"serve --listen 127.0.0.1:0 --keep-days 30", "token create --name ci --role viewer", "token list", "token revoke 1",
			"user add someone --role viewer", "user reset " + fixtureAdmin, "user disable " + fixtureAdmin, "copy --to " + notPostgres,
		} {
			clitest.Run(t, append(strings.Fields(command), "--db", path)...).Refused("a newer Shipgrade wrote it", fmt.Sprint("format ", db.Format()+1))
			untouched(command)
		}
		// A backup reads no row, so any version may take it.
		clitest.Run(t, "backup", "--db", path, "--out", filepath.Join(t.TempDir(), "backup.db")).Want(0)
		untouched("backup")
	}
}
