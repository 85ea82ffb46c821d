package evidence

import "time"

// PodName says which pod a fact is about. Workload is what runs it; in an event it is a guess
// from the pod's name.
type PodName struct {
	Namespace, Workload, Pod string
}

// Pod is a pod's status at one moment.
type Pod struct {
	PodName
	// UID tells apart pods that had one name in turn.
	UID string
	// Revision is the same for pods of one template. It is empty, and Created zero, if unknown.
	Revision string
	Created  time.Time
	// Ready also holds for a pod that has succeeded.
	Ready bool
	// Stuck is whether a container cannot be started, as when its image cannot be pulled.
	Stuck bool
	// Failed is whether it has ended for good, and Deleted whether it is being shut down.
	Failed, Deleted, Evicted bool
	// Reason is the cluster's one word for why it is not ready.
	Reason     string
	Containers []Container
}

// Container is the status of a pod's container or init container.
type Container struct {
	Name                    string
	Restarts                int64
	OOMKilled, CrashLooping bool
}

// PodEventKind is what an event says happened to a pod.
type PodEventKind int

// The kinds.
const (
	OtherPodEvent PodEventKind = iota
	ReadinessFailed
	CrashBackOff
	Evicted
	Started
	// StartFailed is an image or a container that could not be had. StartDelayed is a wait for a node,
	// a volume or a network, which often ends well.
	StartFailed
	StartDelayed
	// CreateFailed is a pod that its owner could not make. The event has the owner's name in place of the pod's.
	CreateFailed
)

// PodEvent is something that happened to a pod Count times.
type PodEvent struct {
	PodName
	// ID is the same in every listing of the event, while Count grows.
	ID        string
	Kind      PodEventKind
	Container string
	Count     int64
	// Last is when it last happened, and zero if unknown.
	Last time.Time
}
