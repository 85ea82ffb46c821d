package links

import (
	"context"
	"net/url"
	"strconv"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/testhistory"
)

type mount struct{ origin, base string }

type mountKey struct{}

// WithMount returns a context in which addresses are those of a server at an origin (its scheme and host)
// and under a base path, which is empty at the root.
func WithMount(ctx context.Context, origin, base string) context.Context {
	return context.WithValue(ctx, mountKey{}, mount{origin, base})
}

func mountFrom(ctx context.Context) mount {
	m, _ := ctx.Value(mountKey{}).(mount)
	return m
}

// URL builds every address of this server, from path segments that it escapes.
func URL(ctx context.Context, segments ...string) string {
	escaped := make([]string, len(segments))
	for i, segment := range segments {
		escaped[i] = url.PathEscape(segment)
	}
	return mountFrom(ctx).base + "/" + strings.Join(escaped, "/")
}

// Absolute turns what URL gave into a link that works from elsewhere.
func Absolute(ctx context.Context, address string) string { return mountFrom(ctx).origin + address }

// Server is what a command takes for --server.
func Server(ctx context.Context) string { return Absolute(ctx, mountFrom(ctx).base) }

// WithQuery adds the parameters that are not empty to an address.
func WithQuery(address string, query url.Values) string {
	kept := url.Values{}
	for name := range query {
		if value := query.Get(name); value != "" {
			kept.Set(name, value)
		}
	}
	if len(kept) == 0 {
		return address
	}
	return address + "?" + kept.Encode()
}

// Start is where someone starts: the services, or for a submitter the upload form.
func Start(ctx context.Context, onlySubmits bool) string {
	if onlySubmits {
		return URL(ctx, "reports", "new")
	}
	return URL(ctx)
}

// Report is the address of a report's Readiness tab.
func Report(ctx context.Context, id string) string { return URL(ctx, "reports", id) }

// Family is the address of a family's page on a report.
func Family(ctx context.Context, id string, family grader.Family) string {
	return URL(ctx, "reports", id, "families", string(family))
}

// Finding is the address of a family's page that shows only one finding.
func Finding(ctx context.Context, id string, family grader.Family, key string) string {
	return WithQuery(Family(ctx, id, family), url.Values{"key": {key}}) + "#findings"
}

// Acceptance is the address of an acceptance's row in its service's ledger.
func Acceptance(ctx context.Context, service, id string) string {
	return WithQuery(URL(ctx, "acceptances"), url.Values{"service": {service}, "show": {id}}) + "#a-" + id
}

// Iteration is the address of an iteration's Quality scorecard.
func Iteration(ctx context.Context, id string) string { return URL(ctx, "quality", "iterations", id) }

// Run is the address of a Quality run's timeline.
func Run(ctx context.Context, id string) string { return URL(ctx, "quality", "runs", id) }

// Rollout is the address of a rollout result.
func Rollout(ctx context.Context, id string) string { return URL(ctx, "rollouts", id) }

// Release is the address of a build's release page.
func Release(ctx context.Context, service, build string) string {
	return WithQuery(URL(ctx, "services", service, "release"), url.Values{"build": {build}})
}

// Build is Release, but for an empty name it is the page of the build with no name, and not the list.
func Build(ctx context.Context, service, build string) string {
	if build == "" {
		return Release(ctx, service, "") + "?unnamed=true"
	}
	return Release(ctx, service, build)
}

// Service is the address of a service's page.
func Service(ctx context.Context, name string) string {
	if name == "new" {
		name = "New" // the same service, at an address that is not the form's
	}
	return URL(ctx, "services", name)
}

// Tests is the address of a service's Tests tab.
func Tests(ctx context.Context, service string) string { return URL(ctx, "services", service, "tests") }

// Test is the address of the page of one job's test.
func Test(ctx context.Context, service, job string, test testhistory.Name) string {
	return WithQuery(URL(ctx, "services", service, "test"), url.Values{"job": {job}, "suite": {test.Suite}, "name": {test.Name}})
}

// TestOf leads to the page of the test that a report's finding is about.
func TestOf(ctx context.Context, reportID, key string) string {
	return WithQuery(URL(ctx, "reports", reportID, "test"), url.Values{"key": {key}})
}

// Config is the address of a config's editor.
func Config(ctx context.Context, name string) string { return URL(ctx, "configs", name) }

// LetItBlock is the address of a config's editor with a draft in which a family blocks.
func LetItBlock(ctx context.Context, config string, family grader.Family) string {
	return WithQuery(Config(ctx, config), url.Values{"block": {string(family)}})
}

// ConfigVersion is the address of one version of a config.
func ConfigVersion(ctx context.Context, ref grader.ConfigRef) string {
	return URL(ctx, "configs", ref.Name, "versions", strconv.FormatInt(ref.Version, 10))
}

// Welcome is the address of a one-time link.
func Welcome(ctx context.Context, secret string) string { return URL(ctx, "welcome", secret) }
