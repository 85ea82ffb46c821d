// Package issued knows the ids that a service gave out in a run, so that endpoint names fold those that look like words.
package issued
