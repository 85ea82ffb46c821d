// Package qualityview renders the Quality scorecard: an iteration with its issues, a run's timeline, the
// list of runs, the leaderboard and the upload form.
package qualityview
