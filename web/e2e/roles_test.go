package e2e

import (
	"log/slog"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/web"
	"shipgrade/web/app"
	"shipgrade/web/benchdata"
	"shipgrade/web/wire"
)

// A caller has a role through a token or as a person who signed in.
type caller struct {
	role   app.Role
	person bool
}

func (by caller) String() string {
	switch {
	case by.role == nobody:
		return "nobody"
	case by.person:
		return string(by.role) + " signed in"
	}
	return string(by.role) + " token"
}

var anyParameter = regexp.MustCompile(`[:$]\w+|\{\w+\}`)

// routeOf writes a route, a call or an operation in one way: "GET /reports/*".
func routeOf(request string) string {
	route, _, _ := strings.Cut(request, "?")
	return anyParameter.ReplaceAllString(route, "*")
}

// wantSameRoutes names each route that only one side has.
func wantSameRoutes(t *testing.T, served, listed []string, where string) {
	t.Helper()
	for _, route := range served {
		if !slices.Contains(listed, route) {
			t.Errorf("%s is served, but is not in %s", route, where)
		}
	}
	for _, route := range listed {
		if !slices.Contains(served, route) {
			t.Errorf("%s is in %s, but is not served", route, where)
		}
	}
}

// routesBelow returns the routes whose path has a prefix.
func (s *site) routesBelow(prefix string) (routes []string) {
	for _, route := range s.server.Routes() {
		if strings.HasPrefix(route.Path, prefix) {
			routes = append(routes, routeOf(route.Method+" "+route.Path))
		}
	}
	return routes
}

func TestTheRoleTableHasEveryRoute(t *testing.T) {
	var listed []string
	for _, c := range slices.Concat(pageCalls, apiCalls) {
		listed = append(listed, routeOf(c.request))
	}
	wantSameRoutes(t, newSite(t).routesBelow("/"), listed, "the role table")
}

// Every call of the API is also held to the OpenAPI document here, refusals included.
func TestEveryRouteServesItsRolesAndRefusesTheRest(t *testing.T) {
	callers := []caller{{role: nobody}}
	for _, role := range anyRole {
		callers = append(callers, caller{role, false}, caller{role, true})
	}
	for _, by := range callers {
		t.Run(by.String(), func(t *testing.T) {
			t.Parallel()
			s := newStage(newDocumentedSite(t))
			commits := s.watchCommits()
			for _, c := range slices.Concat(pageCalls, apiCalls) {
				send := s.newScene(by).prepare(c)
				before := commits()
				r := send()
				wrote := commits() != before
				status, write := c.outcomeFor(by)
				if r.status != status || wrote != write {
					t.Errorf("%s with %q: status %d and wrote %t, want %d and %t\n%.300s", c.request, c.body, r.status, wrote, status, write, r.body)
				} else if status == http.StatusSeeOther && c.status != status {
					contains(t, r.redirect(), "/sign-in?next=")
				}
			}
		})
	}
}

func (c call) outcomeFor(by caller) (status int, write bool) {
	switch {
	case slices.Contains(c.who, by.role) && (c.effect != setsPassword || by.person):
		return c.status, c.effect != reads && (c.effect != endsSession || by.person)
	case by.role != nobody:
		return http.StatusForbidden, false
	case strings.HasPrefix(c.request, "GET ") && !strings.Contains(c.request, wire.Prefix):
		return http.StatusSeeOther, false
	}
	return http.StatusUnauthorized, false
}

// watchCommits returns a function whose result changes whenever the site has changed any table.
func (s *site) watchCommits() func() int64 {
	query := "PRAGMA data_version"
	if db.IsPostgres(s.db) {
		query = `SELECT hashtextextended(schema_to_xml(current_schema(), true, true, '')::text, 0)`
	}
	conn, err := dbtest.SQL(s.t, s.db).Conn(s.t.Context()) // SQLite's number means something on one connection only
	check(s.t, err)
	s.t.Cleanup(func() { check(s.t, conn.Close()) })
	return func() (version int64) {
		check(s.t, conn.QueryRowContext(s.t.Context(), query).Scan(&version))
		return version
	}
}

// BenchmarkHistory sets the cost of each call of the role table at 200,000 stored reports against its cost at 200.
func BenchmarkHistory(b *testing.B) {
	b.Run("Route", func(b *testing.B) {
		var stages [2]*stage
		for i, location := range benchdata.Histories(b) {
			stages[i] = newStage(siteOn(b, location, func(o *web.Options) { o.Log = slog.New(slog.DiscardHandler) }))
		}
		for _, c := range slices.CompactFunc(slices.Concat(pageCalls, apiCalls), func(a, b call) bool { return routeOf(a.request) == routeOf(b.request) }) {
			b.Run(routeOf(c.request), func(b *testing.B) {
				var ready [2]func() *reply
				benchdata.Compare(b, map[bool]int{true: 5, false: 1}[c.effect == reads], func(i int) func() int {
					if ready[i] == nil || c.effect != reads {
						ready[i] = stages[i].newScene(caller{app.Admin, true}).prepare(c)
					}
					return func() int { return len(ready[i]().want(c.status).body) }
				})
			})
		}
	})
}
