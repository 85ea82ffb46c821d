// Package runtimehealth collects Runtime health from the Kubernetes pods and events of one workload.
package runtimehealth
