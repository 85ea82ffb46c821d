package main

import (
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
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
	token := shipgrade(t, "token", "create", "--name", "ci", "--role", "submitter").want(0).stdout
	if !regexp.MustCompile(`^sg_\w{26}\n$`).MatchString(token) {
		t.Fatalf("stdout is %q, want the token alone", token)
	}
	list := shipgrade(t, "token", "list").want(0).stdout
	equal(t, "name and role", lastRow(list)[1:3], []string{"ci", "submitter"})
	equal(t, "the list holds the token", strings.Contains(list, strings.TrimSpace(token)), false)

	address, _ := start(t, "serve")
	t.Setenv("SHIPGRADE_TOKEN", token)
	submit(t, readyFile, "--server", address).want(exitReady)
	shipgrade(t, "token", "revoke", lastRow(list)[0]).want(0)
	submit(t, readyFile, "--server", address).refused("revoked")
	contains(t, shipgrade(t, "token", "list").stdout, "revoked")
	shipgrade(t, "token", "revoke", lastRow(list)[0]).refused("No token in use")
}

func TestAMistakeCreatesNoDatabase(t *testing.T) {
	dir := useDatabase(t)
	shipgrade(t, "token", "create", "--name", "ci", "--role", "owner").refused("--role")
	shipgrade(t, "token", "create", "--name", "ci").refused("--role")
	for _, command := range []string{"token list", "token revoke x", "user list", "user reset x", "user disable x"} {
		shipgrade(t, strings.Fields(command)...).refused("test.db", "no such file")
	}
	equal(t, "files", names(t, dir), nil)
}

func TestUserCommandsManageAnAccount(t *testing.T) {
	useDatabase(t)
	then := func(command string, want ...string) {
		t.Helper()
		shipgrade(t, strings.Fields(command)...).want(0)
		equal(t, "after "+command, lastRow(shipgrade(t, "user", "list").want(0).stdout), want)
	}
	then("user add Teammate --role viewer", "teammate", "viewer", "invited")
	shipgrade(t, "user", "add", "TEAMMATE", "--role", "admin").refused("taken")
	then("user role teammate --role member", "teammate", "member", "invited")
	then("user disable teammate", "teammate", "member", "disabled")
	shipgrade(t, "user", "reset", "teammate").refused("disabled")
	then("user enable teammate", "teammate", "member", "invited")
	shipgrade(t, "user", "reset", "nobody").refused("nobody")
}

func TestAResetLinkLetsTheLastAdminInWhoStaysOne(t *testing.T) {
	useDatabase(t)
	address, _ := start(t, "serve")
	t.Setenv("SHIPGRADE_SERVER", address+"/")
	shipgrade(t, "user", "add", "first-admin", "--role", "admin").want(0)
	link := strings.TrimSpace(shipgrade(t, "user", "reset", "first-admin").want(0).stdout)
	for _, want := range []int{http.StatusOK, http.StatusNotFound} {
		status, _ := visit(t, link, url.Values{"password": {"sample password"}})
		equal(t, "status", status, want)
	}
	shipgrade(t, "user", "disable", "first-admin").refused("last admin")
	shipgrade(t, "user", "role", "first-admin", "--role", "member").refused("last admin")
	equal(t, "the account", lastRow(shipgrade(t, "user", "list").stdout), []string{"first-admin", "admin", "active"})
}
