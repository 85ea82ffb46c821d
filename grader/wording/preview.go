package wording

// A Change is something that a draft config may do to a stored result, such as "turn Ready".
type Change[Row any] struct {
	Words   string
	Happens func(*Row) bool
}

// PreviewNouns name a scorecard's results: when they are counted, when there is none, and what each has, such as "verdict".
type PreviewNouns struct{ Counted, Missing, Judgement string }

// PreviewHeadline counts each change among some results: "3 of 10 would turn Not ready."
func PreviewHeadline[Row any](rows []Row, nouns PreviewNouns, changes []Change[Row]) string {
	var clauses []string
	for _, change := range changes {
		var n int64
		for i := range rows {
			if change.Happens(&rows[i]) {
				n++
			}
		}
		if n > 0 {
			clauses = append(clauses, Commas(n)+" of "+Commas(int64(len(rows)))+" would "+change.Words)
		}
	}
	switch {
	case len(rows) == 0:
		return "There is no " + nouns.Missing + " to preview with yet."
	case len(clauses) == 0:
		return "No " + nouns.Judgement + " would change in " + Plural(len(rows), nouns.Counted) + "."
	}
	return List(clauses) + "."
}
