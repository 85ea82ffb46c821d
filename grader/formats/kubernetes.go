package formats

import (
	"errors"
	"regexp"
	"strings"

	"shipgrade/grader/evidence"
)

// KindKubernetes names a listing of pods or events.
const KindKubernetes = "Kubernetes pods or events"

var (
	// kubeStart is how kubectl and the API server begin a list, a pod or an event.
	kubeStart = regexp.MustCompile(`(?i)^\{\s*(?:"apiVersion"\s*:\s*"(?:events\.k8s\.io/)?v1\w*"\s*,\s*(?:"items"|"kind"\s*:\s*"(?:Pod|Event)?(?:List)?")` +
		`|"kind"\s*:\s*"(?:(?:Pod|Event)(?:List)?|List)"\s*,\s*"apiVersion")`)
	// kubeItem finds pods and events in a list that does not say what it is.
	kubeItem = regexp.MustCompile(`(?i)"(?:involvedObject|regarding)"\s*:\s*\{|"(?:containerStatuses|qosClass|dnsPolicy)"\s*:`)
)

func isKubernetes(s *shape) bool {
	switch strings.ToLower(s.jsonKey) {
	case "apiversion":
		return kubeStart.Match(s.head)
	case "items", "involvedobject", "regarding":
		return kubeItem.Match(s.head)
	}
	return false
}

type kubeReader struct {
	*jsonTokens
	sink *evidence.Sink
	sent int
}

func readKubernetes(f *File, sink *evidence.Sink) error {
	r := &kubeReader{sink: sink}
	err := f.readJSON(func(tokens *jsonTokens) error {
		r.jsonTokens = tokens
		return r.documents(r.object)
	})
	if err != nil || r.sent > 0 {
		return err
	}
	return sink.Notices.Send("It holds no pod's status and no event of a pod, which says nothing about the workload's health.")
}

// object reads a list, a pod, an event, or something else, which it passes over. A pod's spec is
// never decoded: it may hold secrets.
func (r *kubeReader) object() error {
	var o kubeObject
	err := r.members(func(key string) error {
		switch strings.ToLower(key) {
		case "items":
			return r.list(r.object)
		case "kind":
			return r.decode(&o.kind)
		case "metadata":
			return r.decode(&o.metadata)
		case "status":
			if o.kind == "" || o.kind == "Pod" {
				return r.decode(&o.status)
			}
		case "involvedobject", "regarding":
			return r.decode(&o.subject)
		case "reason":
			return r.decode(&o.reason)
		case "message", "note":
			return r.decode(&o.message)
		case "count", "deprecatedcount":
			return r.decode(&o.count)
		case "series":
			return r.decode(&o.series)
		}
		return r.skip()
	})
	if err != nil {
		return err
	}
	return r.send(&o)
}

func (r *kubeReader) send(o *kubeObject) error {
	switch {
	case o.subject.Kind == "Pod" && o.subject.Name != "":
		r.sent++
		return r.sink.PodEvents.Send(o.event())
	case o.kind != "" && o.kind != "Pod" || o.status.Phase == "" && len(o.status.Containers) == 0:
		return nil
	case o.metadata.Name == "":
		return r.at(errors.New("the pod has no name"))
	}
	r.sent++
	return r.sink.Pods.Send(o.pod())
}
