package qualityruns

import (
	"context"
	"strings"
	"time"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/grader/quality"
	"shipgrade/web/app"
)

// LeaderboardQuery says how to group runs, and how many days back they count; 0 is all.
type LeaderboardQuery struct {
	By   string `json:"by" validate:"omitempty,oneof=service team"`
	Days int    `json:"days" validate:"gte=0,lte=3650"`
}

// cachedBoards is how many leaderboards are cached. One reads every finished run, which takes 29 ms at 20,000 iterations.
const cachedBoards = 16

// A boardKey names all that a leaderboard depends on. Whatever can move one (a finish, a withdrawal,
// a change of a service, retention) adds a line to the audit log.
type boardKey struct {
	byTeam    bool
	since     time.Time
	lastEvent int64
	services  string // that the reader is limited to
}

// Leaderboard ranks services or teams by the average final Score of their finished runs. The
// caller must not change the list.
func (wf *Workflows) Leaderboard(ctx context.Context, by app.Actor, q LeaderboardQuery) ([]quality.LeaderboardRow, error) {
	return app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) (_ []quality.LeaderboardRow, err error) {
		if problems := fields.Check(q); problems != nil {
			return nil, problems
		}
		key := boardKey{byTeam: q.By == "team", services: strings.Join(by.Services, ",")}
		if q.Days > 0 {
			key.since = wf.Now().Truncate(time.Minute).AddDate(0, 0, -q.Days)
		}
		if key.lastEvent, err = tx.LastEvent(ctx); err != nil {
			return nil, err
		}
		board, known := wf.boards.Get(key)
		if !known {
			if board, err = tx.Leaderboard(ctx, key.byTeam, key.since); err != nil {
				return nil, err
			}
			quality.Rank(board)
			wf.boards.Add(key, board)
		}
		return board, nil
	})
}
