package e2e

import (
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"shipgrade/cmd/internal/clitest"
)

// useDatabase points the commands at a database that does not exist yet, and returns its folder.
func useDatabase(t *testing.T) string {
	dir := t.TempDir()
	t.Setenv("SHIPGRADE_DB", filepath.Join(dir, "test.db"))
	return dir
}

func lastRow(table string) []string {
	rows := strings.Split(strings.TrimSpace(table), "\n")
	return strings.Fields(rows[len(rows)-1])
}

func TestATokenIsShownOnceAndRevokedUnderARunningServer(t *testing.T) {
	useDatabase(t)
	token := clitest.Run(t, "token", "create", "--name", "ci", "--role", "submitter").Want(0).Stdout
	if !regexp.MustCompile(`^sg_\w{26}\n$`).MatchString(token) {
		t.Fatalf("stdout is %q, want the token alone", token)
	}
	list := clitest.Run(t, "token", "list").Want(0).Stdout
	clitest.Equal(t, "name and role", lastRow(list)[1:3], []string{"ci", "submitter"})
	clitest.Equal(t, "the list holds the token", strings.Contains(list, strings.TrimSpace(token)), false)

	address, _ := start(t, "serve")
	t.Setenv("SHIPGRADE_TOKEN", token)
	submit(t, readyFile, "--server", address).Want(exitReady)
	clitest.Run(t, "token", "revoke", lastRow(list)[0]).Want(0)
	submit(t, readyFile, "--server", address).Refused("revoked")
	clitest.Contains(t, clitest.Run(t, "token", "list").Stdout, "revoked")
	clitest.Run(t, "token", "revoke", lastRow(list)[0]).Refused("No token in use")
}

func TestAMistakeCreatesNoDatabase(t *testing.T) {
	dir := useDatabase(t)
	clitest.Run(t, "token", "create", "--name", "ci", "--role", "owner").Refused("--role")
	clitest.Run(t, "token", "create", "--name", "ci").Refused("--role")
	for _, command := range []string{"token list", "token revoke x", "user list", "user reset x", "user disable x"} {
		clitest.Run(t, strings.Fields(command)...).Refused("test.db", "no such file")
	}
	clitest.Equal(t, "files", names(t, dir), nil)
}

func TestUserCommandsManageAnAccount(t *testing.T) {
	useDatabase(t)
	then := func(command string, want ...string) {
		t.Helper()
		clitest.Run(t, strings.Fields(command)...).Want(0)
		clitest.Equal(t, "after "+command, lastRow(clitest.Run(t, "user", "list").Want(0).Stdout), want)
	}
	then("user add Teammate --role viewer", "teammate", "viewer", "invited")
	clitest.Run(t, "user", "add", "TEAMMATE", "--role", "admin").Refused("taken")
	then("user role teammate --role member", "teammate", "member", "invited")
	then("user disable teammate", "teammate", "member", "disabled")
	clitest.Run(t, "user", "reset", "teammate").Refused("disabled")
	then("user enable teammate", "teammate", "member", "expired") // disabling ended the invitation
	clitest.Run(t, "user", "reset", "nobody").Refused("nobody")
}

func TestAResetLinkLetsTheLastAdminInWhoStaysOne(t *testing.T) {
	useDatabase(t)
	address, _ := start(t, "serve")
	t.Setenv("SHIPGRADE_SERVER", address+"/")
	clitest.Run(t, "user", "add", "first-admin", "--role", "admin").Want(0)
	link := strings.TrimSpace(clitest.Run(t, "user", "reset", "first-admin").Want(0).Stdout)
	for _, want := range []int{http.StatusOK, http.StatusNotFound} {
		status, _ := visit(t, link, url.Values{"password": {"sample password"}})
		clitest.Equal(t, "status", status, want)
	}
	clitest.Run(t, "user", "disable", "first-admin").Refused("last admin")
	clitest.Run(t, "user", "role", "first-admin", "--role", "member").Refused("last admin")
	clitest.Equal(t, "the account", lastRow(clitest.Run(t, "user", "list").Stdout), []string{"first-admin", "admin", "active"})
}
