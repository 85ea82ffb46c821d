package runtimehealth

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
	"shipgrade/grader/formats"
)

// runtimeHealth measures what happened to the workload under test. A pod or an event may be in
// several files, listed at different moments, and counts once.
type runtimeHealth struct {
	run    *collect.Run
	pods   map[podID]*podHistory
	events map[eventID]int64
	// lastSeen holds when each event last happened.
	lastSeen map[eventID]time.Time
	// listings are the files of this run, files those of them that say something, and unused those of any other role.
	listings, files, unused collect.NameList
}

type podID struct {
	evidence.PodName
	uid string
}

// eventID is an event without its count and time.
type eventID evidence.PodEvent

// podHistory is the worst that any listing shows of a pod.
type podHistory struct {
	evidence.Pod
	containers map[string]evidence.Container
	// listing is the number of the last file that has it.
	listing int
}

// New returns the collector of Runtime health.
func New(r *collect.Run) collect.Collector {
	return &runtimeHealth{run: r, pods: map[podID]*podHistory{}, events: map[eventID]int64{}, lastSeen: map[eventID]time.Time{}}
}

func (h *runtimeHealth) Listen(file *collect.Source) {
	if file.Role != collect.ThisRun {
		unused := sync.OnceFunc(func() { h.unused.Add(file.Name) })
		file.Sink.Pods.Listen(collect.OnAnyFact[evidence.Pod](unused))
		file.Sink.PodEvents.Listen(collect.OnAnyFact[evidence.PodEvent](unused))
		return
	}
	if file.Kind == formats.KindKubernetes {
		h.listings.Add(file.Name)
	}
	fed := sync.OnceFunc(func() {
		file.MarkFed(grader.RuntimeHealth)
		h.files.Add(file.Name)
	})
	file.Sink.Pods.Listen(func(pod evidence.Pod) error {
		fed()
		h.addPod(&pod)
		return nil
	})
	file.Sink.PodEvents.Listen(func(event evidence.PodEvent) error {
		fed()
		id := eventID(event)
		id.Count, id.Last = 0, time.Time{}
		if event.Last.After(h.lastSeen[id]) {
			h.lastSeen[id] = event.Last
		}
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
		h.pods[id] = &podHistory{Pod: *pod, containers: map[string]evidence.Container{}}
	}
	history := h.pods[id]
	history.listing = h.listings.Count
	history.Ready, history.Reason = history.Ready || pod.Ready, max(history.Reason, pod.Reason)
	history.Stuck, history.Failed = history.Stuck || pod.Stuck, history.Failed || pod.Failed
	history.Deleted, history.Evicted = history.Deleted || pod.Deleted, history.Evicted || pod.Evicted
	for _, c := range pod.Containers {
		before := history.containers[c.Name]
		history.containers[c.Name] = evidence.Container{
			Name: c.Name, Restarts: max(before.Restarts, c.Restarts),
			OOMKilled: before.OOMKilled || c.OOMKilled, CrashLooping: before.CrashLooping || c.CrashLooping,
		}
	}
}

func (h *runtimeHealth) Measure(n *collect.Notices) (*grader.Measurements, error) {
	n.AddAbout(h.unused, "Left out %s: %s. Pods and events count only as evidence of this run.")
	if h.files.Count == 0 && h.listings.Count > 0 {
		return nil, collect.InFile(h.listings.String(), errors.New("there is no pod and no event of one, as when nothing was deployed; list the pods in the workload's namespace"))
	}
	if h.files.Count == 0 {
		return nil, nil
	}
	chosen, err := h.chooseWorkload()
	if err != nil {
		return nil, collect.InFile(h.files.String(), err)
	}
	found := incidents{}
	pods, events := h.podsAndEventsOf(chosen)
	judgePods(pods, found)
	judgeEvents(events, found)
	unlisted := h.eventsOfUnlistedPods(pods, events)
	judgeFailedCreates(unlisted, pods, found)
	if len(h.pods) == 0 {
		n.Add(fmt.Sprintf("Runtime health has only events of %s. Why a container restarted shows only in a list of pods.", chosen))
		if !judgeEventsAlone(events, found) && len(found) == 0 {
			n.Add("Runtime health is not graded, since no event shows that a container started. List the pods too.")
			return nil, nil
		}
	} else {
		judgeEventsAlone(unlisted, found)
	}
	return &grader.Measurements{RuntimeHealth: &grader.Runtime{Findings: found.findings(chosen)}}, nil
}

// podsAndEventsOf returns a workload's pods and events, with the events of pods that were gone when the pods were listed.
func (h *runtimeHealth) podsAndEventsOf(chosen workload) (map[podID]*podHistory, map[eventID]int64) {
	pods, events, isOwn := map[podID]*podHistory{}, map[eventID]int64{}, map[string]bool{}
	for id, pod := range h.pods {
		if chosen.owns(id.PodName) {
			pods[id] = pod
		}
		if id.Namespace == chosen.namespace {
			isOwn[id.Pod] = isOwn[id.Pod] || chosen.owns(id.PodName)
		}
	}
	for id, count := range h.events {
		if own, listed := isOwn[id.Pod]; id.Namespace == chosen.namespace && (own || !listed && chosen.owns(id.PodName)) {
			events[id] = count
		}
	}
	return pods, events
}

// eventsOfUnlistedPods returns the events of pods that are gone or were never made, since the newest
// ready template began. It leaves out waits, since a pod may be scaled away while it waits.
func (h *runtimeHealth) eventsOfUnlistedPods(pods map[podID]*podHistory, events map[eventID]int64) map[eventID]int64 {
	listed, unlisted, since := map[string]bool{}, map[eventID]int64{}, newestReady(revisionsOf(pods))
	for id := range pods {
		listed[id.Pod] = true
	}
	for id, count := range events {
		last := h.lastSeen[id]
		if !listed[id.Pod] && id.Kind != evidence.StartDelayed && (last.IsZero() || !last.Before(since)) {
			unlisted[id] = count
		}
	}
	return unlisted
}
