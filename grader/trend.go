package grader

// A fall is a family whose letter is worse than on the previous report.
type fall struct {
	name     string
	from, to Letter
	blocks   bool
}

func (f fall) letters() int { return f.from.Points() - f.to.Points() }

// falls compares the families that have a letter on both reports, Trend and Off families aside.
func falls(rows []FamilyGrade, letterOf func(*FamilyGrade) Letter, previous *Previous) (fell []fall) {
	for i := range rows {
		row := &rows[i]
		now, before := letterOf(row), previous.Families[row.Family].Letter
		if row.Family != Trend && row.Role != Off && now.Below(before) {
			fell = append(fell, fall{name: row.Family.Name(), from: before, to: now, blocks: row.Role == Blocks})
		}
	}
	return fell
}

func trendLetter(fell []fall) Letter {
	for _, f := range fell {
		if f.blocks && f.letters() >= 3 {
			return F
		}
	}
	switch {
	case len(fell) >= 3:
		return F
	case len(fell) == 0:
		return A
	case len(fell) == 1 && !fell[0].blocks:
		return B
	case len(fell) == 1 && fell[0].letters() == 1:
		return C
	}
	return D
}

func gradeTrend(rows []FamilyGrade, letterOf func(*FamilyGrade) Letter, history *History) outcome {
	switch {
	case history.Previous == nil && history.Earlier != nil:
		return notApplicable(OnlyOtherBuilds)
	case history.Previous == nil:
		return notApplicable(NoPrevious)
	}
	fell := falls(rows, letterOf, history.Previous)
	if len(fell) == 0 {
		return outcome{letter: A, measured: "No family fell"}
	}
	words := make([]string, len(fell))
	for i, f := range fell {
		words[i] = f.name + " fell from " + string(f.from) + " to " + string(f.to)
	}
	return outcome{letter: trendLetter(fell), measured: List(words)}
}
