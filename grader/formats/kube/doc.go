// Package kube reads the JSON of Kubernetes pods and events as the status of each pod and what happened to it.
package kube
