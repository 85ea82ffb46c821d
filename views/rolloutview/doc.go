// Package rolloutview renders the Rollout scorecard: one result, their list and the upload form.
package rolloutview
