package kube

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"shipgrade/grader/evidence"
)

// kubeObject holds what matters of a pod or of an event in either API. Old dumps capitalize their keys.
type kubeObject struct {
	kind     string
	metadata struct {
		Name      string            `json:"name,case:ignore"`
		Namespace string            `json:"namespace,case:ignore"`
		UID       string            `json:"uid,case:ignore"`
		Created   string            `json:"creationTimestamp,case:ignore"`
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
	last            string
	series          struct {
		Count int32  `json:"count,case:ignore"`
		Last  string `json:"lastObservedTime,case:ignore"`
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
	templateHash    = regexp.MustCompile(kubeHash + `$`)
	generatedSuffix = regexp.MustCompile(`-` + kubeRandom + `{5}$`)
	// podSuffix is that of a Deployment's pod, of a Job's or DaemonSet's, or of a StatefulSet's.
	podSuffix = regexp.MustCompile(`(?:` + kubeHash + `)?-` + kubeRandom + `{5}$|-\d{1,4}$`)
)

// stuckReasons are those for which a container waits until somebody mends something.
var stuckReasons = []string{
	"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "ImageInspectError", "RegistryUnavailable",
	"SignatureValidationFailed", "CreateContainerConfigError", "CreateContainerError", "RunContainerError",
}

// failedCreate is the reason of an event of a pod's owner.
const failedCreate = "FailedCreate"

// evictionReasons are those of a pod's status and of an event.
var evictionReasons = []string{"Evicted", "Preempting", "Preempted"}

func (o *kubeObject) owner() (owner kubeReference) {
	for _, candidate := range o.metadata.Owners {
		if owner.Name == "" || candidate.Controller {
			owner = candidate
		}
	}
	return owner
}

func (o *kubeObject) templateHash() string {
	labels := o.metadata.Labels
	return cmp.Or(labels["pod-template-hash"], labels["rollouts-pod-template-hash"], labels["controller-revision-hash"])
}

func (o *kubeObject) workload() string {
	owner, hash := o.owner(), o.templateHash()
	switch {
	case owner.Name == "" || owner.Kind == "Node":
		return podSuffix.ReplaceAllString(o.metadata.Name, "")
	case owner.Kind != "ReplicaSet":
		return owner.Name
	case hash != "":
		return strings.TrimSuffix(owner.Name, "-"+hash)
	}
	return templateHash.ReplaceAllString(owner.Name, "")
}

func (o *kubeObject) revision() string {
	if owner := o.owner(); owner.Name != "" {
		return cmp.Or(o.templateHash(), owner.Name)
	}
	return cmp.Or(o.templateHash(), templateHash.FindString(generatedSuffix.ReplaceAllString(o.metadata.Name, "")))
}

func (o *kubeObject) pod() evidence.Pod {
	pod := evidence.Pod{
		PodName: evidence.PodName{Namespace: cmp.Or(o.metadata.Namespace, "default"), Workload: o.workload(), Pod: o.metadata.Name},
		UID:     o.metadata.UID, Ready: o.status.Phase == "Succeeded", Reason: o.status.Reason,
		Revision: o.revision(), Failed: o.status.Phase == "Failed", Deleted: o.metadata.Deleted != "", Evicted: slices.Contains(evictionReasons, o.status.Reason),
	}
	pod.Created, _ = time.Parse(time.RFC3339, o.metadata.Created) // without a time, a pod is never excused as an old one
	restarting := !pod.Ready && !pod.Failed && !pod.Deleted
	for _, c := range append(o.status.InitContainers, o.status.Containers...) {
		// Between back-offs, a container that keeps crashing shows as one that has just ended.
		crashedAgain := restarting && c.Restarts >= 2 && c.State.Terminated.ExitCode != 0
		pod.Containers = append(pod.Containers, evidence.Container{
			Name: c.Name, Restarts: int64(max(c.Restarts, 0)),
			OOMKilled:    c.State.Terminated.Reason == "OOMKilled" || c.Last.Terminated.Reason == "OOMKilled",
			CrashLooping: c.State.Waiting.Reason == "CrashLoopBackOff" || crashedAgain,
		})
		pod.Stuck = pod.Stuck || slices.Contains(stuckReasons, c.State.Waiting.Reason)
		pod.Reason = cmp.Or(pod.Reason, c.State.Waiting.Reason)
		if c.State.Terminated.ExitCode != 0 {
			pod.Reason = cmp.Or(pod.Reason, c.State.Terminated.Reason)
		}
	}
	for _, condition := range o.status.Conditions {
		pod.Ready = pod.Ready || condition.Type == "Ready" && condition.Status == "True"
		pod.Evicted = pod.Evicted || condition.Type == "DisruptionTarget" && condition.Status == "True"
		pod.Reason = cmp.Or(pod.Reason, condition.Reason)
	}
	pod.Reason = cmp.Or(pod.Reason, o.status.Phase)
	return pod
}

func (o *kubeObject) event() evidence.PodEvent {
	_, container, _ := strings.Cut(strings.TrimSuffix(o.subject.FieldPath, "}"), "{")
	workload := podSuffix.ReplaceAllString(o.subject.Name, "")
	if o.subject.Kind == "ReplicaSet" {
		workload = templateHash.ReplaceAllString(o.subject.Name, "")
	} else if o.subject.Kind != "Pod" {
		workload = o.subject.Name
	}
	last, _ := time.Parse(time.RFC3339, cmp.Or(o.series.Last, o.last, o.metadata.Created)) // without a time, it is never excused as an old one
	return evidence.PodEvent{
		Last: last,
		PodName: evidence.PodName{
			Namespace: cmp.Or(o.subject.Namespace, o.metadata.Namespace, "default"),
			Workload:  workload, Pod: o.subject.Name,
		},
		ID: cmp.Or(o.metadata.UID, o.metadata.Name), Kind: o.eventKind(), Container: container, Count: int64(max(o.series.Count, o.count, 1)),
	}
}

func (o *kubeObject) eventKind() evidence.PodEventKind {
	// The kubelet folds many events whose messages differ into one.
	message := strings.TrimPrefix(o.message, "(combined from similar events): ")
	switch {
	case o.reason == "Unhealthy" && strings.HasPrefix(message, "Readiness probe"):
		return evidence.ReadinessFailed
	case o.reason == "BackOff" && strings.Contains(message, "restarting failed container"):
		return evidence.CrashBackOff
	case slices.Contains(evictionReasons, o.reason), o.reason == "TaintManagerEviction" && strings.HasPrefix(message, "Marking for deletion"):
		return evidence.Evicted
	case o.reason == failedCreate:
		return evidence.CreateFailed
	case o.reason == "Started":
		return evidence.Started
	case o.reason == "BackOff" && strings.Contains(message, "pulling image"), slices.Contains([]string{"Failed", "InspectFailed", "ErrImageNeverPull"}, o.reason):
		return evidence.StartFailed
	case slices.Contains([]string{"FailedScheduling", "FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox"}, o.reason):
		return evidence.StartDelayed
	}
	return evidence.OtherPodEvent
}
