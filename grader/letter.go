package grader

// Letter is a family's grade, A to F, or NA when it had nothing to grade.
type Letter string

// The letters, best first.
const (
	A  Letter = "A"
	B  Letter = "B"
	C  Letter = "C"
	D  Letter = "D"
	F  Letter = "F"
	NA Letter = "n/a"
)

// Letters returns A to F, best first.
func Letters() [5]Letter { return [5]Letter{A, B, C, D, F} }

// Graded reports whether l is one of A to F.
func (l Letter) Graded() bool { return l != NA && l != "" }

// Points is the letter on the 4-point scale. From D to F is one letter.
func (l Letter) Points() int {
	switch l {
	case A:
		return 4
	case B:
		return 3
	case C:
		return 2
	case D:
		return 1
	}
	return 0
}

// Below reports whether both are graded and l is the worse one.
func (l Letter) Below(other Letter) bool {
	return l.Graded() && other.Graded() && l.Points() < other.Points()
}

// capped returns l, or the ceiling if that is worse.
func (l Letter) capped(ceiling Letter) Letter {
	if ceiling.Below(l) {
		return ceiling
	}
	return l
}

// rank is the letter's place in Letters.
func (l Letter) rank() int { return 4 - l.Points() }

// Role is what a family's letter does to the verdict and the score.
type Role string

// The roles.
const (
	Blocks  Role = "blocks"
	Advises Role = "advises"
	Off     Role = "off"
)

// Roles returns the roles, strongest first.
func Roles() [3]Role { return [3]Role{Blocks, Advises, Off} }

// Label is the role as a ledger prints it.
func (r Role) Label(floor Letter) string {
	switch r {
	case Blocks:
		return "Blocks below " + string(floor)
	case Advises:
		return "Advises"
	}
	return "Off"
}

// Verdict answers whether a build is ready to ship.
type Verdict string

// The verdicts.
const (
	Ready        Verdict = "ready"
	NotReady     Verdict = "not_ready"
	StillGrading Verdict = "still_grading"
	NotGraded    Verdict = "not_graded"
)

// Verdicts returns every verdict.
func Verdicts() [4]Verdict { return [4]Verdict{Ready, NotReady, StillGrading, NotGraded} }

// Graded reports whether the verdict is Ready or Not ready.
func (v Verdict) Graded() bool { return v == Ready || v == NotReady }

// Label is the verdict word.
func (v Verdict) Label() string {
	switch v {
	case Ready:
		return "Ready"
	case NotReady:
		return "Not ready"
	case StillGrading:
		return "Still grading"
	}
	return "Not graded"
}
