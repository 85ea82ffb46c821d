package collect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
)

// runtimeHealth measures what happened to the workload under test. A pod or an event may be in
// several files, listed at different moments, and counts once.
type runtimeHealth struct {
	run    *run
	pods   map[podID]*podHistory
	events map[eventID]int64
	// files are those of this run, and unused those of any other role.
	files, unused fileList
}

type podID struct {
	evidence.PodName
	uid string
}

// eventID is an event without its count.
type eventID evidence.PodEvent

type podHistory struct {
	ready      bool
	reason     string
	containers map[string]evidence.Container
}

func newRuntimeHealth(r *run) collector {
	return &runtimeHealth{run: r, pods: map[podID]*podHistory{}, events: map[eventID]int64{}}
}

func (h *runtimeHealth) listen(file *source) {
	if file.role != thisRun {
		unused := sync.OnceFunc(func() { h.unused.add(file.Name) })
		file.sink.Pods.Listen(onAny[evidence.Pod](unused))
		file.sink.PodEvents.Listen(onAny[evidence.PodEvent](unused))
		return
	}
	fed := sync.OnceFunc(func() {
		file.fed(grader.RuntimeHealth)
		h.files.add(file.Name)
	})
	file.sink.Pods.Listen(func(pod evidence.Pod) error {
		fed()
		h.addPod(&pod)
		return nil
	})
	file.sink.PodEvents.Listen(func(event evidence.PodEvent) error {
		fed()
		id := eventID(event)
		id.Count = 0
		if event.ID == "" {
			h.events[id] += event.Count
		} else {
			h.events[id] = max(h.events[id], event.Count)
		}
		return nil
	})
}

func (h *runtimeHealth) addPod(pod *evidence.Pod) {
	id := podID{pod.PodName, pod.UID}
	if h.pods[id] == nil {
		h.pods[id] = &podHistory{containers: map[string]evidence.Container{}}
	}
	history := h.pods[id]
	history.ready, history.reason = history.ready || pod.Ready, max(history.reason, pod.Reason)
	for _, c := range pod.Containers {
		before := history.containers[c.Name]
		history.containers[c.Name] = evidence.Container{
			Name: c.Name, Restarts: max(before.Restarts, c.Restarts),
			OOMKilled: before.OOMKilled || c.OOMKilled, CrashLooping: before.CrashLooping || c.CrashLooping,
		}
	}
}

func (h *runtimeHealth) measure(n *notices) (*grader.Measurements, error) {
	n.addAbout(h.unused, "Left out %s: %s. Pods and events count only as evidence of this run.")
	if h.files.count == 0 {
		return &grader.Measurements{}, nil
	}
	chosen, err := h.choose()
	if err != nil {
		return nil, &fileError{h.files.String(), err}
	}
	found := troubles{}
	listed := h.judgePods(chosen, found, n)
	h.judgeEvents(chosen, listed, found)
	if len(h.pods) == 0 {
		n.overall = append(n.overall, fmt.Sprintf("Runtime health has only events of %s. Restarts, OOM kills and a failure to start show only in a list of pods.", chosen))
	}
	return &grader.Measurements{RuntimeHealth: &grader.Runtime{Findings: found.findings(chosen)}}, nil
}

// judgePods returns the names of the workload's pods.
func (h *runtimeHealth) judgePods(chosen workload, found troubles, n *notices) map[string]bool {
	listed := map[string]bool{}
	var ready int64
	var reasons []string
	for id, pod := range h.pods {
		if !chosen.owns(id.PodName) {
			continue
		}
		if listed[id.Pod] = true; pod.ready {
			ready++
		} else {
			reasons = append(reasons, pod.reason)
		}
		for _, c := range pod.containers {
			found.add(grader.CheckRestart, c.Name, id.Pod, c.Restarts)
			if c.OOMKilled {
				found.add(grader.CheckOOMKill, c.Name, id.Pod, 1)
			}
			if c.CrashLooping {
				found.add(grader.CheckCrashLoop, c.Name, id.Pod, 1)
			}
		}
	}
	unready := grader.Plural(len(reasons), "pod")
	slices.Sort(reasons)
	switch why := strings.Join(slices.Compact(reasons), ", "); {
	case len(reasons) > 0 && ready == 0:
		found[troubleID{check: grader.CheckNeverReady}] = &trouble{count: 1, why: fmt.Sprintf("%s not ready: %s", unready, why)}
	case len(reasons) > 0:
		n.overall = append(n.overall, fmt.Sprintf("%s has %s ready and %s not (%s). Check that the ready ones run this build.",
			chosen, grader.Plural(ready, "pod"), unready, why))
	}
	return listed
}

// judgeEvents also takes the events of pods that were gone when the pods were listed.
func (h *runtimeHealth) judgeEvents(chosen workload, listed map[string]bool, found troubles) {
	others := map[string]bool{}
	for id := range h.pods {
		if id.Namespace == chosen.namespace && !listed[id.Pod] {
			others[id.Pod] = true
		}
	}
	looping := map[[2]string]bool{}
	for id, count := range h.events {
		if id.Namespace != chosen.namespace || others[id.Pod] || !listed[id.Pod] && !chosen.owns(id.PodName) {
			continue
		}
		switch container := [2]string{id.Pod, id.Container}; {
		case id.Kind == evidence.ReadinessFailed:
			found.add(grader.CheckReadinessWait, id.Container, id.Pod, count)
		case id.Kind == evidence.CrashBackOff && len(h.pods) == 0 && !looping[container]:
			looping[container] = true
			found.add(grader.CheckCrashLoop, id.Container, id.Pod, 1)
		}
	}
}

// troubleID holds no name of a pod, a workload or a namespace, any of which may be made for one run.
type troubleID struct{ check, container string }

type trouble struct {
	count int64
	pods  []string
	why   string
}

type troubles map[troubleID]*trouble

func (t troubles) add(check, container, pod string, count int64) {
	if id := (troubleID{check, container}); count > 0 {
		t[id] = cmp.Or(t[id], &trouble{})
		t[id].count += count
		t[id].pods = append(t[id].pods, pod)
	}
}

var troubleSentences = map[string]string{
	grader.CheckRestart:       "The container restarted in %s of %s.",
	grader.CheckOOMKill:       "The container was killed for want of memory in %s of %s. A pod shows only its last kill, so there may have been more.",
	grader.CheckCrashLoop:     "The container kept crashing in %s of %s.",
	grader.CheckReadinessWait: "The container failed its readiness probe in %s of %s.",
}

func (t troubles) findings(of workload) []grader.Finding {
	findings := make([]grader.Finding, 0, len(t))
	for id, found := range t {
		detail := fmt.Sprintf("No pod of %s is ready or has succeeded; %s.", of, found.why)
		if sentence, ok := troubleSentences[id.check]; ok {
			var pods fileList
			for _, pod := range slices.Compact(slices.Sorted(slices.Values(found.pods))) {
				pods.add(pod)
			}
			detail = fmt.Sprintf(sentence, pods, of)
		}
		findings = append(findings, grader.Finding{Check: id.check, Field: id.container, Count: found.count, Detail: detail})
	}
	return findings
}
