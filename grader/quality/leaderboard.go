package quality

import (
	"cmp"
	"slices"
)

// LeaderboardRow is a line of the leaderboard: the finished runs of one service or team.
type LeaderboardRow struct {
	Rank       int     `json:"rank"`
	Name       string  `json:"name"`
	Runs       int64   `json:"runs"`
	Successful int64   `json:"successful"`
	Average    float64 `json:"average_score"`
	// Halvings is that of the best run, and orders averages that are too small for a float.
	Halvings *float64 `json:"-"`
}

// AverageText writes the average as a Score is written.
func (s *LeaderboardRow) AverageText() string {
	return scoreText(truncate(s.Average, 1), s.Halvings != nil)
}

// Rank puts the best average first. Equal ones share a rank.
func Rank(board []LeaderboardRow) {
	order := func(a, b LeaderboardRow) int {
		if a.Average == 0 && b.Average == 0 {
			return cmp.Compare(orInfinite(a.Halvings), orInfinite(b.Halvings))
		}
		return cmp.Compare(b.Average, a.Average)
	}
	for i := range board {
		board[i].Average = roundForPortability(board[i].Average)
	}
	slices.SortFunc(board, func(a, b LeaderboardRow) int { return cmp.Or(order(a, b), cmp.Compare(a.Name, b.Name)) })
	for i := range board {
		board[i].Rank = i + 1
		if i > 0 && order(board[i-1], board[i]) == 0 {
			board[i].Rank = board[i-1].Rank
		}
	}
}
