package evidence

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
	// Ready also holds for a pod that has succeeded.
	Ready bool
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
)

// PodEvent is something that happened to a pod Count times.
type PodEvent struct {
	PodName
	// ID is the same in every listing of the event, while Count grows.
	ID        string
	Kind      PodEventKind
	Container string
	Count     int64
}
