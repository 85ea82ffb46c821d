package grader

import "math/big"

// exact returns the decimal that was written for v, not the binary fraction nearest to it:
// 0.57 is 57/100.
func exact(v float64) *big.Rat {
	if whole := int64(v); float64(whole) == v {
		return new(big.Rat).SetInt64(whole)
	}
	r, _ := new(big.Rat).SetString(Number(v))
	return r
}

// percentOver returns by how many percent value exceeds base, which must be above 0.
func percentOver(value, base float64) *big.Rat {
	over := exact(value)
	over.Quo(over, exact(base))
	over.Sub(over, big.NewRat(1, 1))
	return over.Mul(over, big.NewRat(100, 1))
}

// needed returns the fewest of total units that make up the given percentage.
func needed(percent float64, total int64) int64 {
	if whole := int64(percent); float64(whole) == percent {
		return (whole*total + 99) / 100
	}
	share := exact(percent)
	return ceil(share.Mul(share, big.NewRat(total, 100))).Int64()
}

func floor(r *big.Rat) *big.Int { return new(big.Int).Div(r.Num(), r.Denom()) }

func ceil(r *big.Rat) *big.Int {
	n := floor(new(big.Rat).Neg(r))
	return n.Neg(n)
}

// twoDecimals rounds r to two decimals with floor, ceil or halfUp.
func twoDecimals(r *big.Rat, round func(*big.Rat) *big.Int) float64 {
	hundredths := round(new(big.Rat).Mul(r, big.NewRat(100, 1)))
	v, _ := new(big.Float).SetInt(hundredths).Float64()
	return v / 100
}

func halfUp(r *big.Rat) *big.Int { return floor(new(big.Rat).Add(r, big.NewRat(1, 2))) }

// roundedShare returns part/whole in hundredths, rounded half up.
func roundedShare(part, whole int64) int64 { return (200*part + whole) / (2 * whole) }

// cutPercent returns part/whole in percent, cut to two decimals so that it never reads as a
// rung that it missed.
func cutPercent(part, whole int64) float64 { return float64(part*10000/whole) / 100 }

// raisedPercent is cutPercent for a share where less is better.
func raisedPercent(part, whole int64) float64 { return float64((part*10000+whole-1)/whole) / 100 }

// lessShare reports whether a passed a smaller share of its total than b.
func lessShare(a, b Part) bool {
	return big.NewRat(a.Passed, a.Total).Cmp(big.NewRat(b.Passed, b.Total)) < 0
}
