package datalayer

import (
	"cmp"
	"maps"
	"slices"
	"unique"

	"shipgrade/grader/collect"
)

// endpointName is zero for the statements that no call caused.
type endpointName = unique.Handle[collect.CallName]

// side is some statements of one shape, and the timeline that they are on.
type side struct {
	*timeline
	statements []*statement
}

// blame picks a number of the statements that one side has more than the other, and puts them down to as few
// endpoints as will explain them. The endpoint that gained most goes first, and takes all that it may have run.
func blame(more, fewer side, count int) map[endpointName][]*statement {
	if count <= 0 {
		return nil
	}
	gained := more.estimate()
	for name, statements := range fewer.estimate() {
		gained[name] -= statements
	}
	blamed, left := map[endpointName][]*statement{}, more.statements
	for _, name := range slices.SortedFunc(maps.Keys(gained), func(a, b endpointName) int {
		return cmp.Or(cmp.Compare(gained[b], gained[a]), cmp.Compare(label(a), label(b)))
	}) {
		if count == 0 {
			break
		}
		var own []*statement
		own, left = split(left, func(s *statement) bool { return s.mayBeOf(name) })
		others, _ := split(fewer.statements, func(s *statement) bool { return s.isOf(name) })
		if excess := min(len(own)-len(others), count); excess > 0 {
			own = unpairedFirst(own, others)
			blamed[name], left, count = own[:excess], append(left, own[excess:]...), count-excess
		}
	}
	return blamed
}

func label(name endpointName) string {
	if name == (endpointName{}) {
		return ""
	}
	return name.Value().Endpoint
}

func (s *statement) mayBeOf(name endpointName) bool {
	return s.isOf(name) || slices.ContainsFunc(s.causes, func(c *call) bool { return c.name == name })
}

func (s *statement) isOf(name endpointName) bool {
	return (len(s.causes) > 0 || name == endpointName{}) && !slices.ContainsFunc(s.causes, func(c *call) bool { return c.name != name })
}

func split(statements []*statement, test func(*statement) bool) (yes, no []*statement) {
	for _, s := range statements {
		if test(s) {
			yes = append(yes, s)
		} else {
			no = append(no, s)
		}
	}
	return yes, no
}

// unpairedFirst moves back the statements that have a counterpart in the same call of the other side. Those in least doubt pair first.
func unpairedFirst(own, others []*statement) []*statement {
	counterparts := map[int]int{}
	for _, s := range others {
		if len(s.causes) > 0 {
			counterparts[s.causes[0].twin]++
		}
	}
	slices.SortStableFunc(own, func(a, b *statement) int { return len(a.causes) - len(b.causes) })
	paired, unpaired := split(own, func(s *statement) bool {
		at := slices.IndexFunc(s.causes, func(c *call) bool { return counterparts[c.twin] > 0 })
		if at >= 0 {
			counterparts[s.causes[at].twin]--
		}
		return at >= 0
	})
	return append(unpaired, paired...)
}

// estimate returns how many of the statements each endpoint ran. Each is shared among its causes by their endpoints'
// rates, the rates are taken anew from the shares, and so on. A slow call, which is in flight at everything, ends with none.
func (s side) estimate() map[endpointName]float64 {
	rounds, shares := 1, map[endpointName]float64{}
	if slices.ContainsFunc(s.statements, func(s *statement) bool { return len(s.causes) > 1 }) {
		rounds = 50
	}
	for round := range rounds {
		rates := map[endpointName]float64{}
		for name, seconds := range s.busy {
			rates[name] = 1 / seconds
			if round > 0 {
				rates[name] *= shares[name]
			}
		}
		clear(shares)
		for _, statement := range s.statements {
			var sum float64
			for _, c := range statement.causes {
				sum += rates[c.name]
			}
			for _, c := range statement.causes {
				shares[c.name] += rates[c.name] / sum
			}
			if len(statement.causes) == 0 {
				shares[endpointName{}]++
			}
		}
	}
	return shares
}
