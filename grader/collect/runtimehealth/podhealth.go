package runtimehealth

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
)

// revision sums up the pods of one template.
type revision struct {
	ready bool
	// since is when its first pod was made, and zero if unknown.
	since time.Time
}

func revisionsOf(pods map[podID]*podHistory) map[string]revision {
	revisions := map[string]revision{}
	for _, pod := range pods {
		r, seen := revisions[pod.Revision]
		if !seen || pod.Created.Before(r.since) {
			r.since = pod.Created
		}
		r.ready = r.ready || pod.Ready
		revisions[pod.Revision] = r
	}
	return revisions
}

// newestReady returns when the newest template with a ready pod began.
func newestReady(revisions map[string]revision) (newest time.Time) {
	for _, r := range revisions {
		if r.ready && r.since.After(newest) {
			newest = r.since
		}
	}
	return newest
}

// judgePods takes the pods of one workload.
func judgePods(pods map[podID]*podHistory, found incidents) {
	revisions := revisionsOf(pods)
	newest := newestReady(revisions)
	// withReady holds the listings that have a ready pod.
	withReady := map[int]bool{}
	for _, pod := range pods {
		if pod.Ready {
			withReady[pod.listing] = true
		}
	}
	for id, pod := range pods {
		explained := judgeContainers(id.Pod, pod, found)
		if pod.Evicted {
			found.addOnce(grader.CheckEvicted, "", id.Pod)
		}
		own := revisions[pod.Revision]
		// A rollout removes the old pods that are not ready. One that still waits beside a younger pod
		// is of the new template, and the younger one of the old template was made again.
		replaced := !own.since.IsZero() && own.since.Before(newest) && (pod.Failed || !withReady[pod.listing])
		switch {
		case pod.Ready:
		case len(withReady) == 0:
			found.addNeverReady(id.Pod, pod.Reason)
		case pod.Deleted, pod.Evicted, replaced:
		case pod.Stuck, !own.ready:
			found.addNeverReady(id.Pod, pod.Reason)
		case explained:
		case pod.Failed:
			found.add(grader.CheckRestart, "", id.Pod, 1)
		default:
			found.add(grader.CheckReadinessWait, "", id.Pod, 1)
		}
	}
}

// judgeContainers returns whether one of them crashed or was killed.
func judgeContainers(name string, pod *podHistory, found incidents) (crashed bool) {
	for _, c := range pod.containers {
		found.add(grader.CheckRestart, c.Name, name, c.Restarts)
		if c.OOMKilled {
			found.add(grader.CheckOOMKill, c.Name, name, 1)
		}
		if c.CrashLooping {
			found.add(grader.CheckCrashLoop, c.Name, name, 1)
		}
		crashed = crashed || c.OOMKilled || c.CrashLooping
	}
	return crashed
}

// judgeEvents counts what a list of pods may not show.
func judgeEvents(events map[eventID]int64, found incidents) {
	for id, count := range events {
		switch id.Kind {
		case evidence.ReadinessFailed:
			found.add(grader.CheckReadinessWait, id.Container, id.Pod, count)
		case evidence.Evicted:
			found.addOnce(grader.CheckEvicted, "", id.Pod)
		default:
		}
	}
}

// judgeFailedCreates counts an owner that could not make a pod, unless some pod of it shows that it later did.
func judgeFailedCreates(events map[eventID]int64, pods map[podID]*podHistory, found incidents) {
	made := map[string]bool{}
	addOwner := func(pod string) { made[pod[:max(strings.LastIndexByte(pod, '-'), 0)]] = true }
	for id := range pods {
		addOwner(id.Pod)
	}
	for id := range events {
		if id.Kind == evidence.Started {
			addOwner(id.Pod)
		}
	}
	for id := range events {
		if id.Kind == evidence.CreateFailed && !made[id.Pod] {
			found.addNeverReady(id.Pod, "FailedCreate")
		}
	}
}

// judgeEventsAlone counts what a list of pods would have shown better. It returns whether the events
// include starts, which a listing of warnings alone leaves out.
func judgeEventsAlone(events map[eventID]int64, found incidents) (hasStarts bool) {
	// ran holds a pod with each container that ran, and with none.
	ran := map[[2]string]bool{}
	for id := range events {
		if id.Kind == evidence.Started || id.Kind == evidence.ReadinessFailed || id.Kind == evidence.CrashBackOff {
			ran[[2]string{id.Pod, id.Container}], ran[[2]string{id.Pod}] = true, true
		}
		hasStarts = hasStarts || id.Kind == evidence.Started
	}
	for id, count := range events {
		switch {
		case id.Kind == evidence.CrashBackOff:
			found.addOnce(grader.CheckCrashLoop, id.Container, id.Pod)
		case id.Kind == evidence.Started:
			found.add(grader.CheckRestart, id.Container, id.Pod, count-1)
		case ran[[2]string{id.Pod, id.Container}]:
		case id.Kind == evidence.StartFailed, id.Kind == evidence.StartDelayed && hasStarts:
			found.addNeverReady(id.Pod, "no start followed a failure")
		}
	}
	return hasStarts
}

// incidentID holds no name of a pod, a workload or a namespace, any of which may be made for one run.
// The container is empty for what happened to a whole pod.
type incidentID struct{ check, container string }

type incident struct {
	count         int64
	pods, reasons map[string]bool
}

// incidents adds up the findings of Runtime health.
type incidents map[incidentID]*incident

func (t incidents) add(check, container, pod string, count int64) {
	if id := (incidentID{check, container}); count > 0 {
		t[id] = cmp.Or(t[id], &incident{pods: map[string]bool{}, reasons: map[string]bool{}})
		t[id].count += count
		t[id].pods[pod] = true
	}
}

// addOnce counts a pod once, however many facts tell of the incident.
func (t incidents) addOnce(check, container, pod string) {
	if known := t[incidentID{check, container}]; known == nil || !known.pods[pod] {
		t.add(check, container, pod, 1)
	}
}

// addNeverReady counts 1 for the workload, however many of its pods did not start.
func (t incidents) addNeverReady(pod, reason string) {
	t.add(grader.CheckNeverReady, "", pod, 1)
	found := t[incidentID{check: grader.CheckNeverReady}]
	found.count, found.reasons[reason] = 1, true
}

// Each sentence is given the pods and their workload.
var (
	containerSentences = map[string]string{
		grader.CheckRestart:       "The container restarted in %s of %s.",
		grader.CheckOOMKill:       "The container was killed for want of memory in %s of %s. A pod shows only its last kill, so there may have been more.",
		grader.CheckCrashLoop:     "The container kept crashing in %s of %s.",
		grader.CheckReadinessWait: "The container failed its readiness probe in %s of %s.",
	}
	podSentences = map[string]string{
		grader.CheckNeverReady:    "%s of %s did not become ready.",
		grader.CheckEvicted:       "The cluster evicted %s of %s.",
		grader.CheckRestart:       "%s of %s failed, and another pod took over.",
		grader.CheckReadinessWait: "%s of %s kept the workload waiting to be ready.",
	}
)

func (t incidents) findings(of workload) []grader.Finding {
	findings := make([]grader.Finding, 0, len(t))
	for id, found := range t {
		sentence := cmp.Or(containerSentences[id.check], podSentences[id.check])
		if id.container == "" {
			sentence = cmp.Or(podSentences[id.check], sentence)
		}
		detail := fmt.Sprintf(sentence, collect.NewNameList(slices.Sorted(maps.Keys(found.pods))...), of)
		if len(found.reasons) > 0 {
			detail += " Why: " + strings.Join(slices.Sorted(maps.Keys(found.reasons)), ", ") + "."
		}
		findings = append(findings, grader.Finding{Check: id.check, Field: id.container, Count: found.count, Detail: detail})
	}
	return findings
}
