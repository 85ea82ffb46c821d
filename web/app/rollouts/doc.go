// Package rollouts stores, lists and withdraws the results of the Rollout scorecard.
package rollouts
