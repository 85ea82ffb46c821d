// Package qualityruns holds the workflows of the Quality scorecard. An iteration is one result, and a
// run a named series of them. A run's final iteration gives it its label and its leaderboard score.
package qualityruns
