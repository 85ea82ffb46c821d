package exact

import (
	"math"
	"math/big"

	"shipgrade/grader/wording"
)

// A Ratio is an exact fraction with a positive denominator. Unlike a big.Rat it is never reduced,
// which for the few steps that grading takes would be most of the cost.
type Ratio struct{ num, den *big.Int }

var bigOne, bigHundred = big.NewInt(1), big.NewInt(100)

// Whole returns n as a Ratio.
func Whole(n int64) Ratio { return Ratio{big.NewInt(n), bigOne} }

// Decimal returns the decimal that was written for v, not the binary fraction nearest to it:
// 0.57 is 57/100.
func Decimal(v float64) Ratio {
	// No two decimals of up to 15 digits share a float, so the first that reads back as v is the one.
	for scale := 1.0; scale <= 1e6; scale *= 10 {
		if digits := math.Round(v * scale); math.Abs(digits) < 1e15 && digits/scale == v {
			return Ratio{big.NewInt(int64(digits)), big.NewInt(int64(scale))}
		}
	}
	r, _ := new(big.Rat).SetString(wording.Number(v))
	return Ratio{r.Num(), r.Denom()}
}

func product(a, b *big.Int) *big.Int {
	if b == bigOne {
		return a
	}
	return new(big.Int).Mul(a, b)
}

// Plus returns r + o.
func (r Ratio) Plus(o Ratio) Ratio {
	return Ratio{new(big.Int).Add(product(r.num, o.den), product(o.num, r.den)), product(r.den, o.den)}
}

// Times returns r × o.
func (r Ratio) Times(o Ratio) Ratio { return Ratio{product(r.num, o.num), product(r.den, o.den)} }

// Over divides by o, which must be above 0.
func (r Ratio) Over(o Ratio) Ratio { return r.Times(Ratio{o.den, o.num}) }

// Exceeds reports whether r > o.
func (r Ratio) Exceeds(o Ratio) bool { return product(r.num, o.den).Cmp(product(o.num, r.den)) > 0 }

// Float returns the float nearest to r.
func (r Ratio) Float() float64 {
	v, _ := new(big.Rat).SetFrac(r.num, r.den).Float64()
	return v
}

// PercentOver returns by how many percent value exceeds base, which must be above 0.
func PercentOver(value, base float64) Ratio {
	return Decimal(value).Over(Decimal(base)).Times(Whole(100)).Plus(Whole(-100))
}

// Raised returns base × (1 + percent/100).
func Raised(base, percent float64) Ratio {
	return Decimal(percent).Plus(Whole(100)).Times(Decimal(base)).Over(Whole(100))
}

// RaisedBy returns the float nearest to base × (1 + percent/100). Both must be finite.
func RaisedBy(base, percent float64) float64 { return Raised(base, percent).Float() }

// WithinPercent reports whether value is at most percent above base, on the decimals that were
// written. All three must be finite.
func WithinPercent(value, base, percent float64) bool {
	return !Decimal(value).Exceeds(Raised(base, percent))
}

// UnitsFor returns the fewest of total units that make up the given percentage.
func UnitsFor(percent float64, total int64) int64 {
	if rounded := int64(percent); float64(rounded) == percent {
		return (rounded*total + 99) / 100
	}
	return Ceil(Decimal(percent).Times(Ratio{big.NewInt(total), bigHundred})).Int64()
}

// Floor rounds down.
func Floor(r Ratio) *big.Int { return new(big.Int).Div(r.num, r.den) }

// Ceil rounds up.
func Ceil(r Ratio) *big.Int {
	n, rest := new(big.Int).DivMod(r.num, r.den, new(big.Int))
	if rest.Sign() > 0 {
		n.Add(n, bigOne)
	}
	return n
}

// HalfUp rounds to the nearest whole number, and a half up.
func HalfUp(r Ratio) *big.Int { return Floor(r.Plus(Ratio{bigOne, big.NewInt(2)})) }

// TwoDecimals rounds r to two decimals with Floor, Ceil or HalfUp.
func TwoDecimals(r Ratio, round func(Ratio) *big.Int) float64 {
	hundredths, _ := round(r.Times(Ratio{bigHundred, bigOne})).Float64()
	return hundredths / 100
}

// RoundedShare returns part/total in hundredths, rounded half up.
func RoundedShare(part, total int64) int64 { return (200*part + total) / (2 * total) }

// CutPercent returns part/total in percent, cut to two decimals so that it never reads as a
// rung that it missed.
func CutPercent(part, total int64) float64 { return float64(part*10000/total) / 100 }

// RaisedPercent is CutPercent for a share where less is better.
func RaisedPercent(part, total int64) float64 { return float64((part*10000+total-1)/total) / 100 }
