// Package quality is the Quality scorecard: five dimensions (correctness, completeness, integrity, quality and
// accessibility) that open issues pull down, rolled up into one Score.
//
// An iteration is one graded attempt, and a run a named series of them. Scores are worked out in halvings, the
// number of times that 100 is halved. A dimension's gate explains its score and decides nothing.
package quality
