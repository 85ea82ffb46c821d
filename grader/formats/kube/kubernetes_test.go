package kube_test

import (
	"strings"
	"testing"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/formattest"
	"shipgrade/grader/testkit"
)

const (
	killedPod = `{"kind": "Pod", "metadata": {"name": "cart-7cbf974df9-4jv8f", "namespace": "ci", "labels": {"pod-template-hash": "7cbf974df9"},
		"ownerReferences": [{"kind": "ReplicaSet", "name": "cart-7cbf974df9"}]}, "spec": {"dnsPolicy": "Default"},
		"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}],
		"initContainerStatuses": [{"name": "migrate", "restartCount": 2, "state": {"terminated": {"exitCode": 0}}}],
		"containerStatuses": [{"name": "app", "restartCount": 1, "lastState": {"terminated": {"reason": "OOMKilled", "exitCode": 1}}}]}}`
	coreEvent = `{"metadata": {"uid": "u"}, "reason": "Unhealthy", "message": "Readiness probe failed: 503", "count": 4, "series": null,
		"involvedObject": {"kind": "Pod", "name": "cart-7cbf974df9-4jv8f", "namespace": "ci", "fieldPath": "spec.containers{app}"}}`
)

func kubeList(items ...string) string {
	return `{"apiVersion": "v1", "items": [` + strings.Join(items, ",") + `], "kind": "List"}`
}

func TestAPodReadsAlikeInEveryWrapping(t *testing.T) {
	want := []evidence.Pod{{
		PodName: evidence.PodName{Namespace: "ci", Workload: "cart", Pod: "cart-7cbf974df9-4jv8f"}, Revision: "7cbf974df9", Ready: true, Reason: "Running",
		Containers: []evidence.Container{{Name: "migrate", Restarts: 2}, {Name: "app", Restarts: 1, OOMKilled: true}},
	}}
	bare := strings.Replace(killedPod, `"kind": "Pod", `, "", 1)
	for _, content := range []string{
		kubeList(`{"kind": "Deployment", "status": {"phase": 3}}`, killedPod),
		`{"kind": "PodList", "apiVersion": "v1", "items": [` + bare + `]}`,
		`{"Items": [` + strings.NewReplacer(`"status": {`, `"Status": {`, "restartCount", "RestartCount").Replace(bare) + `]}`,
		`{"apiVersion": "v1", ` + killedPod[1:],
		kubeList() + kubeList(killedPod),
	} {
		testkit.Same(t, content, formattest.MustRead(t, content).Pods, want)
	}
}

func TestACrashLoopShowsBetweenBackOffsToo(t *testing.T) {
	for status, want := range map[string]bool{
		`"Running", "containerStatuses": [{"state": {"waiting": {"reason": "CrashLoopBackOff"}}}]`:        true,
		`"Running", "containerStatuses": [{"restartCount": 2, "state": {"terminated": {"exitCode": 1}}}]`: true,
		`"Running", "containerStatuses": [{"restartCount": 1, "state": {"terminated": {"exitCode": 1}}}]`: false,
		`"Failed", "containerStatuses": [{"restartCount": 2, "state": {"terminated": {"exitCode": 1}}}]`:  false,
		`"Pending", "containerStatuses": [{"state": {"waiting": {"reason": "ImagePullBackOff"}}}]`:        false,
	} {
		pod := formattest.MustRead(t, kubeList(`{"metadata": {"name": "a"}, "status": {"phase": `+status+`}}`)).Pods[0]
		if pod.Containers[0].CrashLooping != want || pod.Ready {
			t.Errorf("%s gives %+v", status, pod)
		}
	}
}

func TestBothEventAPIsGiveTheSameEvent(t *testing.T) {
	want := []evidence.PodEvent{{
		PodName: evidence.PodName{Namespace: "ci", Workload: "cart", Pod: "cart-7cbf974df9-4jv8f"},
		ID:      "u", Kind: evidence.ReadinessFailed, Container: "app", Count: 4,
	}}
	renamed := strings.NewReplacer("involvedObject", "regarding", "message", "note", "count", "deprecatedCount").Replace(coreEvent)
	series := strings.Replace(coreEvent, `4, "series": null`, `1, "series": {"count": 4}`, 1)
	for _, event := range []string{coreEvent, renamed, series} {
		testkit.Same(t, event, formattest.MustRead(t, kubeList(event)).Events, want)
	}
}

func TestAnEventsKindNeedsItsMessage(t *testing.T) {
	for text, want := range map[string]evidence.PodEventKind{
		`"Unhealthy", "message": "Liveness probe failed`:                                  evidence.OtherPodEvent,
		`"BackOff", "message": "Back-off pulling image`:                                   evidence.StartFailed,
		`"Unhealthy", "message": "(combined from similar events): Readiness probe failed`: evidence.ReadinessFailed,
		`"TaintManagerEviction", "message": "Marking for deletion`:                        evidence.Evicted,
		`"TaintManagerEviction", "message": "Cancelling deletion`:                         evidence.OtherPodEvent,
		`"BackOff", "message": "Back-off restarting failed container`:                     evidence.CrashBackOff,
	} {
		event := strings.Replace(coreEvent, `"Unhealthy", "message": "Readiness probe failed`, text, 1)
		if got := formattest.MustRead(t, kubeList(event)).Events[0].Kind; got != want {
			t.Errorf("%s gives %v", text, got)
		}
	}
}

func TestAWorkloadIsGuessedOnlyFromAGeneratedSuffix(t *testing.T) {
	for pod, want := range map[string]string{"cart-f9b59484-7828f": "cart", "agent-gbb89": "agent", "db-0": "db", "cart-redis": "cart-redis", "web2": "web2"} {
		if got := formattest.MustRead(t, kubeList(strings.Replace(coreEvent, "cart-7cbf974df9-4jv8f", pod, 1))).Events[0].Workload; got != want {
			t.Errorf("%s gives %s", pod, got)
		}
	}
}

func TestAListWithoutPodsProvesNothing(t *testing.T) {
	for _, content := range []string{kubeList(), `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "manifest"}, "spec": {}}`} {
		if got := formattest.MustRead(t, content); got.Pods != nil || len(got.Notices) != 1 {
			t.Errorf("got %+v", got)
		}
	}
}

func TestABrokenListIsAnError(t *testing.T) {
	whole := kubeList(killedPod)
	formattest.Refused(t, whole[:len(whole)-1], "cut short")
	formattest.Refused(t, strings.Replace(whole, `"restartCount": 1`, `"restartCount": "x"`, 1), "/items/0/status/containerStatuses/0/restartCount")
}

func FuzzKubernetes(f *testing.F) {
	f.Add(killedPod)
	f.Add(coreEvent)
	f.Fuzz(func(t *testing.T, item string) {
		got, _ := formattest.Read(kubeList(item))
		for _, event := range got.Events {
			if event.Count < 1 {
				t.Errorf("got %+v", event)
			}
		}
	})
}
