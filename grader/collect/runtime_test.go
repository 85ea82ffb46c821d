package collect

import (
	"fmt"
	"strings"
	"testing"
)

const (
	healthy = `"ready": true`
	looping = `"restartCount": 4, "state": {"waiting": {"reason": "CrashLoopBackOff"}}`
)

// podJSON is the pod "NAMESPACE/NAME" with one container, and is ready unless that is looping.
func podJSON(name, container string) string {
	namespace, name, _ := strings.Cut(name, "/")
	ready := map[bool]string{true: "True", false: "False"}[container != looping]
	return fmt.Sprintf(`{"metadata": {"namespace": %q, "name": %q}, "status": {"phase": "Running",
		"conditions": [{"type": "Ready", "status": %q}], "containerStatuses": [{"name": "app", %s}]}}`, namespace, name, ready, container)
}

func eventJSON(pod, reason string, count int) string {
	message := map[string]string{"Unhealthy": "Readiness probe failed", "BackOff": "Back-off restarting failed container"}[reason]
	return fmt.Sprintf(`{"metadata": {"uid": %q}, "reason": %q, "message": %q, "count": %d,
		"involvedObject": {"kind": "Pod", "namespace": "ci", "name": %q, "fieldPath": "spec.containers{app}"}}`, pod+reason, reason, message, count, pod)
}

func listing(items ...string) string {
	return `{"apiVersion": "v1", "items": [` + strings.Join(items, ",") + `]}`
}

func wantHealth(t *testing.T, req Request, findings ...string) {
	t.Helper()
	wantEqual(t, findingLines(mustRun(t, req).Measurements.RuntimeHealth.Findings), findings)
}

func cluster(listings ...string) Request {
	return Request{Evidence: namedInputs("cluster", listings...)}
}

func TestTheWorkloadIsTheNamedOneElseTheServiceElseTheOnlyOne(t *testing.T) {
	both := cluster(listing(podJSON("ci/cart-0", `"restartCount": 1`), podJSON("ci/cart-db-0", healthy), podJSON("qa/cart-db-0", healthy)))
	wantError(t, both, "cluster0: name the workload under test with --workload [NAMESPACE/]NAME; there are ci/cart, ci/cart-db and qa/cart-db")
	both.Service = "cart"
	wantHealth(t, both, "1 restart: app")
	both.Workload = "qa/cart-db"
	wantHealth(t, both)
	both.Workload = "cart-db"
	wantError(t, both, "cluster0: name the workload")

	one := cluster(listing(podJSON("ci/cart-0", healthy)))
	one.Service = "shop"
	wantHealth(t, one)
	one.Workload = "shop"
	wantError(t, one, "cluster0: no pod belongs to the workload shop; there is only ci/cart")
}

func TestACrashCountsFromPodsOrFromEventsButNotBoth(t *testing.T) {
	pods := listing(podJSON("ci/cart-0", looping))
	events := listing(eventJSON("cart-0", "BackOff", 9), eventJSON("cart-0", "Unhealthy", 2), eventJSON("cart-1", "Unhealthy", 1))
	wantHealth(t, cluster(pods, events), "1 crash_loop: app", "1 never_ready: never_ready", "3 readiness_wait: app", "4 restart: app")
	wantHealth(t, cluster(events), "1 crash_loop: app", "3 readiness_wait: app")
	wantNoticeWith(t, mustRun(t, cluster(events)), "show only in a list of pods")
}

func TestEventsOfOtherWorkloadsDoNotCount(t *testing.T) {
	wantHealth(t, cluster(listing(podJSON("ci/cart-0", healthy), eventJSON("db-0", "Unhealthy", 2))))
}

func TestOneReadyPodIsEnoughButTheOthersArePointedOut(t *testing.T) {
	req := cluster(listing(podJSON("ci/cart-0", looping), podJSON("ci/cart-1", `"lastState": {"terminated": {"reason": "OOMKilled"}}`)))
	wantHealth(t, req, "1 crash_loop: app", "1 oom_kill: app", "4 restart: app")
	wantNoticeWith(t, mustRun(t, req), "ci/cart has 1 pod ready and 1 pod not (CrashLoopBackOff)")
}

func TestTwoListingsOfOnePodOrEventCountOnce(t *testing.T) {
	early := listing(podJSON("ci/cart-0", `"restartCount": 1`), eventJSON("cart-0", "Unhealthy", 2))
	late := listing(podJSON("ci/cart-0", `"restartCount": 3`), eventJSON("cart-0", "Unhealthy", 5))
	wantHealth(t, cluster(late, early), "3 restart: app", "5 readiness_wait: app")
}

func TestAKeySurvivesNewPodsAndNamespaces(t *testing.T) {
	key := func(pod string) string {
		return mustRun(t, cluster(listing(podJSON(pod, `"restartCount": 1`)))).Measurements.RuntimeHealth.Findings[0].Key
	}
	wantEqual(t, key("pr-1/cart-7cbf974df9-4jv8f"), key("pr-2/cart-f9b59484-7828f"))
}

func TestAnEmptyListingIsNoCleanBillOfHealth(t *testing.T) {
	if got := mustRun(t, cluster(listing())).Measurements.RuntimeHealth; got != nil {
		t.Errorf("got %+v", got)
	}
}
