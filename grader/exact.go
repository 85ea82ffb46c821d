package grader

import (
	"math"
	"math/big"
)

// A ratio is an exact fraction with a positive denominator. Unlike a big.Rat it is never reduced,
// which for the few steps that grading takes would be most of the cost.
type ratio struct{ num, den *big.Int }

var bigOne, bigHundred = big.NewInt(1), big.NewInt(100)

func whole(n int64) ratio { return ratio{big.NewInt(n), bigOne} }

// exact returns the decimal that was written for v, not the binary fraction nearest to it:
// 0.57 is 57/100.
func exact(v float64) ratio {
	// No two decimals of up to 15 digits share a float, so the first that reads back as v is the one.
	for scale := 1.0; scale <= 1e6; scale *= 10 {
		if digits := math.Round(v * scale); math.Abs(digits) < 1e15 && digits/scale == v {
			return ratio{big.NewInt(int64(digits)), big.NewInt(int64(scale))}
		}
	}
	r, _ := new(big.Rat).SetString(Number(v))
	return ratio{r.Num(), r.Denom()}
}

func product(a, b *big.Int) *big.Int {
	if b == bigOne {
		return a
	}
	return new(big.Int).Mul(a, b)
}

func (r ratio) plus(o ratio) ratio {
	return ratio{new(big.Int).Add(product(r.num, o.den), product(o.num, r.den)), product(r.den, o.den)}
}

func (r ratio) times(o ratio) ratio { return ratio{product(r.num, o.num), product(r.den, o.den)} }

// over divides by o, which must be above 0.
func (r ratio) over(o ratio) ratio { return r.times(ratio{o.den, o.num}) }

func (r ratio) exceeds(o ratio) bool { return product(r.num, o.den).Cmp(product(o.num, r.den)) > 0 }

func (r ratio) float() float64 {
	v, _ := new(big.Rat).SetFrac(r.num, r.den).Float64()
	return v
}

// percentOver returns by how many percent value exceeds base, which must be above 0.
func percentOver(value, base float64) ratio {
	return exact(value).over(exact(base)).times(whole(100)).plus(whole(-100))
}

// raised returns base × (1 + percent/100).
func raised(base, percent float64) ratio {
	return exact(percent).plus(whole(100)).times(exact(base)).over(whole(100))
}

// RaisedBy returns the float nearest to base × (1 + percent/100). Both must be finite.
func RaisedBy(base, percent float64) float64 { return raised(base, percent).float() }

// WithinPercent reports whether value is at most percent above base, on the decimals that were
// written. All three must be finite.
func WithinPercent(value, base, percent float64) bool {
	return !exact(value).exceeds(raised(base, percent))
}

// needed returns the fewest of total units that make up the given percentage.
func needed(percent float64, total int64) int64 {
	if rounded := int64(percent); float64(rounded) == percent {
		return (rounded*total + 99) / 100
	}
	return ceil(exact(percent).times(ratio{big.NewInt(total), bigHundred})).Int64()
}

func floor(r ratio) *big.Int { return new(big.Int).Div(r.num, r.den) }

func ceil(r ratio) *big.Int {
	n, rest := new(big.Int).DivMod(r.num, r.den, new(big.Int))
	if rest.Sign() > 0 {
		n.Add(n, bigOne)
	}
	return n
}

func halfUp(r ratio) *big.Int { return floor(r.plus(ratio{bigOne, big.NewInt(2)})) }

// twoDecimals rounds r to two decimals with floor, ceil or halfUp.
func twoDecimals(r ratio, round func(ratio) *big.Int) float64 {
	hundredths, _ := round(r.times(ratio{bigHundred, bigOne})).Float64()
	return hundredths / 100
}

// roundedShare returns part/total in hundredths, rounded half up.
func roundedShare(part, total int64) int64 { return (200*part + total) / (2 * total) }

// CutPercent returns part/total in percent, cut to two decimals so that it never reads as a
// rung that it missed.
func CutPercent(part, total int64) float64 { return float64(part*10000/total) / 100 }

// raisedPercent is CutPercent for a share where less is better.
func raisedPercent(part, total int64) float64 { return float64((part*10000+total-1)/total) / 100 }

// lessShare reports whether a passed a smaller share of its total than b.
func lessShare(a, b Part) bool {
	return whole(b.Passed).over(whole(b.Total)).exceeds(whole(a.Passed).over(whole(a.Total)))
}
