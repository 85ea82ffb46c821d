package rollout

import (
	"math"
	"math/big"

	"shipgrade/grader"
)

// exact returns the decimal that was written for a finite v, not the binary fraction nearest to it.
func exact(v float64) *big.Rat {
	r, _ := new(big.Rat).SetString(grader.Number(v))
	return r
}

func measurable(v float64) bool { return v >= 0 && !math.IsInf(v, 1) }

// ceiling returns base × (1 + percent/100). Both must be measurable.
func ceiling(base, percent float64) *big.Rat {
	r := exact(percent)
	return r.Mul(r.Add(r.Quo(r, big.NewRat(100, 1)), big.NewRat(1, 1)), exact(base))
}

// within reports whether value is at most percent above base. What is no measurement is within nothing.
func within(value, base, percent float64) bool {
	return measurable(value) && measurable(base) && measurable(percent) && exact(value).Cmp(ceiling(base, percent)) <= 0
}

// reaches reports whether part is at least the given share of total. It compares the ratio as a
// bundle prints it, so 5 of 6 reach the 0.8333333333333334 that a program writes for 5/6.
func reaches(part, total int64, share float64) bool {
	return part == total || share < 1 && float64(part)/float64(total) >= share
}

// Percent writes part of total as a percentage. It is cut, so that it reads 100% only when all match.
func Percent(part, total int64) string {
	if total == 0 {
		return "0%"
	}
	return grader.Number(float64(part*10_000/total)/100) + "%"
}
