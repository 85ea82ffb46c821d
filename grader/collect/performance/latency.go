package performance

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"shipgrade/grader"
)

// timings are the transactions of one endpoint, or of a whole run.
type timings struct {
	transactions, noResponse int64
	// millis holds the times that percentiles are taken of.
	millis []float64
	// histogram holds more of them, by how often each came.
	histogram map[float64]int64
}

// add counts a transaction. One with a negative time stays out of the percentiles.
func (t *timings) add(answered bool, millis float64) {
	t.transactions++
	if !answered {
		t.noResponse++
	} else if millis >= 0 {
		t.millis = append(t.millis, millis)
	}
}

// addRounded is add in bounded memory. It rounds a time up to three digits.
func (t *timings) addRounded(answered bool, millis float64) {
	t.add(answered, -1)
	if answered && millis > 0 {
		scale := math.Pow10(2 - int(math.Floor(math.Log10(millis))))
		t.addCounted(math.Ceil(millis*scale)/scale, 1)
	}
}

func (t *timings) addCounted(millis float64, count int64) {
	if t.histogram == nil {
		t.histogram = map[float64]int64{}
	}
	t.histogram[millis] += count
}

func (t *timings) merge(more *timings) {
	t.transactions += more.transactions
	t.noResponse += more.noResponse
	t.millis = append(t.millis, more.millis...)
	for millis, count := range more.histogram {
		t.addCounted(millis, count)
	}
}

func (t *timings) row(endpoint string) grader.EndpointTiming {
	row := grader.EndpointTiming{Endpoint: endpoint, Transactions: t.transactions, NoResponse: t.noResponse}
	slices.Sort(t.millis)
	if len(t.histogram) > 0 {
		row.Latency = t.countedLatency()
	} else if len(t.millis) > 0 {
		row.Latency = grader.Latency{P50: new(nearestRank(t.millis, 50)), P95: new(nearestRank(t.millis, 95)), P99: new(nearestRank(t.millis, 99))}
	}
	return row
}

func (t *timings) countedLatency() grader.Latency {
	counts := maps.Clone(t.histogram)
	for _, millis := range t.millis {
		counts[millis]++
	}
	times := slices.Sorted(maps.Keys(counts))
	upTo, total := make([]int64, len(times)), int64(0)
	for i, millis := range times {
		total += counts[millis]
		upTo[i] = total
	}
	at := func(percent int64) *float64 {
		i, _ := slices.BinarySearch(upTo, (total*percent+99)/100)
		return &times[i]
	}
	return grader.Latency{P50: at(50), P95: at(95), P99: at(99)}
}

func nearestRank(sorted []float64, percent int) float64 {
	return sorted[(len(sorted)*percent+99)/100-1]
}

// timingTable holds timings by endpoint.
type timingTable map[string]*timings

func (t timingTable) of(endpoint string) *timings {
	found := t[endpoint]
	if found == nil {
		found = &timings{}
		t[endpoint] = found
	}
	return found
}

func (t timingTable) whole() grader.EndpointTiming {
	count := 0
	for _, part := range t {
		count += len(part.millis)
	}
	all := timings{millis: make([]float64, 0, count)}
	for _, part := range t {
		all.merge(part)
	}
	return all.row("")
}

// rows puts the recording beside each endpoint, the slowest first. One that has no time at all
// comes before them.
func (t timingTable) rows(recorded timingTable) []grader.EndpointTiming {
	rows := make([]grader.EndpointTiming, 0, len(t))
	for endpoint, part := range t {
		row := part.row(endpoint)
		if before := recorded[endpoint]; before != nil {
			row.Recorded = before.row(endpoint).Latency
		}
		rows = append(rows, row)
	}
	untimed := new(1e300)
	slices.SortFunc(rows, func(a, b grader.EndpointTiming) int {
		return cmp.Or(cmp.Compare(*cmp.Or(b.Latency.P99, untimed), *cmp.Or(a.Latency.P99, untimed)), cmp.Compare(a.Endpoint, b.Endpoint))
	})
	return rows
}
