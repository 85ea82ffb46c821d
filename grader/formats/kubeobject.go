package formats

import (
	"cmp"
	"regexp"
	"strings"

	"shipgrade/grader/evidence"
)

// kubeObject holds what matters of a pod or of an event in either API. Old dumps capitalize their keys.
type kubeObject struct {
	kind     string
	metadata struct {
		Name      string            `json:"name,case:ignore"`
		Namespace string            `json:"namespace,case:ignore"`
		UID       string            `json:"uid,case:ignore"`
		Deleted   string            `json:"deletionTimestamp,case:ignore"`
		Labels    map[string]string `json:"labels,case:ignore"`
		Owners    []kubeReference   `json:"ownerReferences,case:ignore"`
	}
	status struct {
		Phase          string          `json:"phase,case:ignore"`
		Reason         string          `json:"reason,case:ignore"`
		Conditions     []kubeCondition `json:"conditions,case:ignore"`
		InitContainers []kubeContainer `json:"initContainerStatuses,case:ignore"`
		Containers     []kubeContainer `json:"containerStatuses,case:ignore"`
	}

	subject         kubeReference
	reason, message string
	count           int32
	series          struct {
		Count int32 `json:"count,case:ignore"`
	}
}

type kubeReference struct {
	Kind       string `json:"kind,case:ignore"`
	Name       string `json:"name,case:ignore"`
	Namespace  string `json:"namespace,case:ignore"`
	FieldPath  string `json:"fieldPath,case:ignore"`
	Controller bool   `json:"controller,case:ignore"`
}

type kubeCondition struct {
	Type   string `json:"type,case:ignore"`
	Status string `json:"status,case:ignore"`
	Reason string `json:"reason,case:ignore"`
}

type kubeContainer struct {
	Name     string    `json:"name,case:ignore"`
	Restarts int32     `json:"restartCount,case:ignore"`
	State    kubeState `json:"state,case:ignore"`
	Last     kubeState `json:"lastState,case:ignore"`
}

type kubeState struct {
	Waiting    kubeOutcome `json:"waiting,case:ignore"`
	Terminated kubeOutcome `json:"terminated,case:ignore"`
}

type kubeOutcome struct {
	Reason   string `json:"reason,case:ignore"`
	ExitCode int64  `json:"exitCode,case:ignore"`
}

// Kubernetes draws generated names from an alphabet with no vowels, 0, 1 or 3.
const (
	kubeRandom = `[bcdfghjklmnpqrstvwxz24-9]`
	kubeHash   = `-` + kubeRandom + `{6,10}`
)

var (
	templateHash = regexp.MustCompile(kubeHash + `$`)
	// podSuffix is that of a Deployment's pod, of a Job's or DaemonSet's, or of a StatefulSet's.
	podSuffix = regexp.MustCompile(`(?:` + kubeHash + `)?-` + kubeRandom + `{5}$|-\d{1,4}$`)
)

func (o *kubeObject) workload() string {
	var owner kubeReference
	for _, candidate := range o.metadata.Owners {
		if owner.Name == "" || candidate.Controller {
			owner = candidate
		}
	}
	switch hash := cmp.Or(o.metadata.Labels["pod-template-hash"], o.metadata.Labels["rollouts-pod-template-hash"]); {
	case owner.Name == "" || owner.Kind == "Node":
		return podSuffix.ReplaceAllString(o.metadata.Name, "")
	case owner.Kind != "ReplicaSet":
		return owner.Name
	case hash != "":
		return strings.TrimSuffix(owner.Name, "-"+hash)
	}
	return templateHash.ReplaceAllString(owner.Name, "")
}

func (o *kubeObject) pod() evidence.Pod {
	pod := evidence.Pod{
		PodName: evidence.PodName{Namespace: cmp.Or(o.metadata.Namespace, "default"), Workload: o.workload(), Pod: o.metadata.Name},
		UID:     o.metadata.UID, Ready: o.status.Phase == "Succeeded", Reason: o.status.Reason,
	}
	restarting := o.status.Phase != "Succeeded" && o.status.Phase != "Failed" && o.metadata.Deleted == ""
	for _, c := range append(o.status.InitContainers, o.status.Containers...) {
		// Between back-offs, a container that keeps crashing shows as one that has just ended.
		crashedAgain := restarting && c.Restarts >= 2 && c.State.Terminated.ExitCode != 0
		pod.Containers = append(pod.Containers, evidence.Container{
			Name: c.Name, Restarts: int64(max(c.Restarts, 0)),
			OOMKilled:    c.State.Terminated.Reason == "OOMKilled" || c.Last.Terminated.Reason == "OOMKilled",
			CrashLooping: c.State.Waiting.Reason == "CrashLoopBackOff" || crashedAgain,
		})
		if pod.Reason = cmp.Or(pod.Reason, c.State.Waiting.Reason); c.State.Terminated.ExitCode != 0 {
			pod.Reason = cmp.Or(pod.Reason, c.State.Terminated.Reason)
		}
	}
	for _, condition := range o.status.Conditions {
		pod.Ready = pod.Ready || condition.Type == "Ready" && condition.Status == "True"
		pod.Reason = cmp.Or(pod.Reason, condition.Reason)
	}
	pod.Reason = cmp.Or(pod.Reason, o.status.Phase)
	return pod
}

func (o *kubeObject) event() evidence.PodEvent {
	_, container, _ := strings.Cut(strings.TrimSuffix(o.subject.FieldPath, "}"), "{")
	event := evidence.PodEvent{
		PodName: evidence.PodName{
			Namespace: cmp.Or(o.subject.Namespace, o.metadata.Namespace, "default"),
			Workload:  podSuffix.ReplaceAllString(o.subject.Name, ""), Pod: o.subject.Name,
		},
		ID: cmp.Or(o.metadata.UID, o.metadata.Name), Container: container, Count: int64(max(o.series.Count, o.count, 1)),
	}
	switch {
	case o.reason == "Unhealthy" && strings.HasPrefix(o.message, "Readiness probe"):
		event.Kind = evidence.ReadinessFailed
	case o.reason == "BackOff" && strings.Contains(o.message, "restarting failed container"):
		event.Kind = evidence.CrashBackOff
	}
	return event
}
