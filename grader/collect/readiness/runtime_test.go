package readiness

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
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

func wantHealth(t *testing.T, req collect.Request, findings ...string) {
	t.Helper()
	collecttest.Equal(t, collecttest.FindingLines(mustRun(t, req).Measurements.RuntimeHealth.Findings), findings)
}

func cluster(listings ...string) collect.Request {
	return collect.Request{Evidence: collecttest.NamedInputs("cluster", listings...)}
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
	wantNoticeWith(t, mustRun(t, cluster(events)), "shows only in a list of pods")
}

func TestEventsOfOtherWorkloadsDoNotCount(t *testing.T) {
	wantHealth(t, cluster(listing(podJSON("ci/cart-0", healthy), eventJSON("db-0", "Unhealthy", 2))))
}

func TestACrashBesideAReadyPodOfTheSameTemplateIsNotNeverReady(t *testing.T) {
	req := cluster(listing(podJSON("ci/cart-0", looping), podJSON("ci/cart-1", `"lastState": {"terminated": {"reason": "OOMKilled"}}`)))
	wantHealth(t, req, "1 crash_loop: app", "1 oom_kill: app", "4 restart: app")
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
	collecttest.Equal(t, key("pr-1/cart-7cbf974df9-4jv8f"), key("pr-2/cart-f9b59484-7828f"))
}

func TestAnEmptyListingIsRefusedUnlessAnotherHasPods(t *testing.T) {
	wantError(t, cluster(listing()), "cluster0: there is no pod")
	wantHealth(t, cluster(listing(), listing(podJSON("ci/cart-0", healthy))))
}

const (
	isReady   = `"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]`
	isPending = `"phase": "Pending"`
	isStuck   = isPending + `, "containerStatuses": [{"name": "app", "state": {"waiting": {"reason": "ErrImagePull"}}}]`
	isEvicted = `"phase": "Failed", "reason": "Evicted"`
)

// replica is the pod cart-NAME of a template, made at an hour that is unknown if 0.
func replica(name, template string, hour int, status string) string {
	created := "null"
	if hour > 0 {
		created = fmt.Sprintf(`"2026-01-01T%02d:00:00Z"`, hour)
	}
	return fmt.Sprintf(`{"metadata": {"namespace": "ci", "name": "cart-%s", "creationTimestamp": %s, "labels": {"pod-template-hash": %q},
		"ownerReferences": [{"kind": "ReplicaSet", "name": "cart-%[3]s"}]}, "status": {%s}}`, name, created, template, status)
}

func TestAReadyPodExcusesOnlyPodsThatItReplaced(t *testing.T) {
	const never = "1 never_ready: never_ready"
	deleted := strings.Replace(replica("1", "b", 6, isStuck), `"labels"`, `"deletionTimestamp": "2026-01-01T07:00:00Z", "labels"`, 1)
	for other, want := range map[string]string{
		replica("1", "b", 6, isStuck):             never,
		replica("1", "b", 6, isPending):           never,
		replica("1", "b", 0, isPending):           never,
		replica("1", "b", 5, isPending):           never,
		replica("1", "a", 6, isStuck):             never,
		replica("1", "b", 4, isStuck):             never,
		replica("1", "b", 4, `"phase": "Failed"`): "",
		deleted:                         "",
		replica("1", "a", 6, isPending): "1 readiness_wait: readiness_wait",
		replica("1", "a", 4, `"phase": "Failed"`): "1 restart: restart",
	} {
		got := mustRun(t, cluster(listing(replica("0", "a", 5, isReady), other))).Measurements.RuntimeHealth
		collecttest.Equal(t, other+strings.Join(collecttest.FindingLines(got.Findings), ""), other+want)
	}
	wantHealth(t, cluster(listing(replica("0", "a", 5, isReady), replica("1", "b", 6, isStuck)), listing(replica("1", "b", 6, isReady))))
	wantHealth(t, cluster(listing(replica("1", "b", 4, isStuck)), listing(replica("0", "a", 5, isReady))))
}

func TestAPodThatIsGoneOrWasNeverMadeCountsByItsEvents(t *testing.T) {
	ready := replica("bcdfgh-x2x4z", "bcdfgh", 5, isReady)
	notMade := func(set string) string {
		return `{"reason": "FailedCreate", "involvedObject": {"kind": "ReplicaSet", "namespace": "ci", "name": "` + set + `"}}`
	}
	at := func(hour, event string) string {
		return `{"lastTimestamp": "2026-01-01T` + hour + `:00:00Z", ` + event[1:]
	}
	for event, want := range map[string]string{
		notMade("cart-jklmnp"):                      "1 never_ready: never_ready",
		notMade("cart-bcdfgh"):                      "",
		notMade("db-jklmnp"):                        "",
		at("04", notMade("cart-jklmnp")):            "",
		eventJSON("cart-9", "Failed", 1):            "1 never_ready: never_ready",
		eventJSON("cart-9", "FailedScheduling", 1):  "",
		at("06", eventJSON("cart-9", "BackOff", 3)): "1 crash_loop: app",
		at("04", eventJSON("cart-9", "BackOff", 3)): "",
	} {
		got := mustRun(t, cluster(listing(ready, event))).Measurements.RuntimeHealth
		collecttest.Equal(t, event+strings.Join(collecttest.FindingLines(got.Findings), ""), event+want)
	}
	alone := cluster(listing(podJSON("ci/db-0", healthy), notMade("cart-jklmnp")))
	alone.Service = "cart"
	wantHealth(t, alone, "1 never_ready: never_ready")
}

func TestAnEvictedPodCountsOnceFromItsStatusOrItsEvents(t *testing.T) {
	const drained = `"phase": "Running", "conditions": [{"type": "DisruptionTarget", "status": "True"}]`
	wantHealth(t, cluster(listing(
		replica("0", "a", 5, isReady), replica("1", "a", 5, isEvicted), eventJSON("cart-1", "Evicted", 2),
		replica("2", "a", 5, drained),
		eventJSON("cart-3", "Evicted", 1), eventJSON("db-0", "Evicted", 1),
	)), "3 evicted: evicted")
}

func TestEventsAloneShowRestartsAndFailuresToStart(t *testing.T) {
	started := eventJSON("cart-0", "Started", 1)
	wantHealth(t, cluster(listing(started, eventJSON("cart-0", "Failed", 1))))
	wantHealth(t, cluster(listing(eventJSON("cart-0", "Started", 3))), "2 restart: app")
	wantHealth(t, cluster(listing(started, eventJSON("cart-1", "Failed", 1))), "1 never_ready: never_ready")
	wantHealth(t, cluster(listing(started, eventJSON("cart-1", "FailedScheduling", 1))), "1 never_ready: never_ready")
	collecttest.Equal(t, mustRun(t, cluster(listing(eventJSON("cart-1", "FailedScheduling", 1)))).Measurements.RuntimeHealth, nil)
}
