package runtimehealth

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/wording"
)

// workload is a name that pods go by. An empty namespace stands for any.
type workload struct{ namespace, name string }

func (w workload) String() string { return strings.TrimPrefix(w.namespace+"/"+w.name, "/") }

func (w workload) owns(pod evidence.PodName) bool {
	return (w.namespace == "" || w.namespace == pod.Namespace) && (w.name == pod.Workload || w.name == pod.Pod)
}

// chooseWorkload looks among the pods if there are any, since events only let it guess at workloads.
func (h *runtimeHealth) chooseWorkload() (workload, error) {
	wanted := workload{name: cmp.Or(h.run.Workload, h.run.Service)}
	if namespace, name, ok := strings.Cut(wanted.name, "/"); ok {
		wanted = workload{namespace, name}
	}
	all, matching := map[workload]bool{}, map[workload]bool{}
	consider := func(pod evidence.PodName) {
		all[workload{pod.Namespace, pod.Workload}] = true
		if wanted.owns(pod) {
			matching[workload{pod.Namespace, wanted.name}] = true
		}
	}
	for id := range h.pods {
		consider(id.PodName)
	}
	for id := range h.events {
		if len(h.pods) == 0 || id.Kind == evidence.CreateFailed && wanted.owns(id.PodName) {
			consider(id.PodName)
		}
	}
	switch {
	case len(matching) > 0:
		return onlyWorkload(matching)
	case h.run.Workload != "":
		return workload{}, fmt.Errorf("no pod belongs to the workload %s; there %s", wanted, listWorkloads(all))
	}
	return onlyWorkload(all)
}

func onlyWorkload(workloads map[workload]bool) (workload, error) {
	if len(workloads) > 1 {
		return workload{}, errors.New("name the workload under test with --workload [NAMESPACE/]NAME; there " + listWorkloads(workloads))
	}
	return slices.Collect(maps.Keys(workloads))[0], nil
}

func listWorkloads(workloads map[workload]bool) string {
	const shown = 50
	var names []string
	for w := range workloads {
		names = append(names, w.String())
	}
	slices.Sort(names)
	if len(names) == 1 {
		return "is only " + names[0]
	}
	return "are " + wording.ListFirst(names, shown)
}
