package demo

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"
)

const shoppers = 24

// A shop acts out one run of a sample service, and writes down what its tools would have seen:
// a HAR file of the calls in and out, and a PostgreSQL log.
type shop struct {
	run
	random *rand.Rand
	clock  time.Time
	trace  string
	calls  []string
	sql    strings.Builder
}

func (r run) shop(start time.Time) *shop {
	s := &shop{run: r, clock: start.UTC(), random: rand.New(rand.NewPCG(uint64(start.Unix()), 0))}
	for n := range shoppers {
		sku := fmt.Sprintf("SKU-%d", 1000+n)
		s.viewProduct(n, sku)
		id, order := s.placeOrder(n, sku)
		s.viewOrder(n, id, order)
		s.listOrders(n, id)
	}
	return s
}

func (s *shop) viewProduct(n int, sku string) {
	s.begin()
	s.query("SELECT sku, price FROM products WHERE sku = '" + sku + "'")
	status, body := http.StatusOK, fmt.Sprintf(`{"sku":%q,"price":%d,"inStock":true}`, sku, 500+n*37)
	if n%3 > 0 {
		s.callOut("inventory", "GET", "/stock/"+sku, http.StatusOK, `"_mock":"matched"`)
	} else {
		s.callOut("inventory", "GET", "/stock/"+sku, http.StatusServiceUnavailable, `"_mock":"matched","_fault":{"name":"status 503"}`)
		body = strings.Replace(body, "true", "null", 1)
		if s.fragile && n == 0 {
			status, body = http.StatusServiceUnavailable, `{"error":"inventory is down"}`
		}
	}
	s.answer("GET", "/products/"+sku, "", status, body, 120)
}

func (s *shop) placeOrder(n int, sku string) (id, order string) {
	s.begin()
	id = fmt.Sprintf("ord_%016x", s.random.Uint64())
	s.query(fmt.Sprintf("INSERT INTO orders (id, shopper, total) VALUES ('%s', %d, %d)", id, n, 500+n*37))
	s.query(fmt.Sprintf("INSERT INTO order_items (order_id, sku) VALUES ('%s', '%s')", id, sku))
	s.callOut("payments", "POST", "/charges", http.StatusCreated, `"_mock":"matched"`)
	if n < s.mockMisses {
		s.callOut("inventory", "GET", "/forecast/"+sku, http.StatusNotFound, `"_mock":"no_match"`)
	}
	order = fmt.Sprintf(`{"id":%q,"total":%d,"createdAt":%q}`, id, 500+n*37, s.clock.Format(time.RFC3339))
	s.answer("POST", "/orders", fmt.Sprintf(`{"shopper":%d,"sku":%q}`, n, sku), http.StatusCreated, order, 360)
	return id, order
}

func (s *shop) viewOrder(n int, id, order string) {
	s.begin()
	s.query("SELECT * FROM orders WHERE id = '" + id + "'")
	if total := 500 + n*37; n < s.wrongTotals {
		order = strings.Replace(order, fmt.Sprintf(`"total":%d`, total), fmt.Sprintf(`"total":"%d.%02d"`, total/100, total%100), 1)
	}
	s.answer("GET", "/orders/"+id, "", http.StatusOK, order, 90)
}

func (s *shop) listOrders(n int, id string) {
	s.begin()
	s.query(fmt.Sprintf("SELECT id FROM orders WHERE shopper = %d", n))
	if n < s.extraSQL {
		s.query("SELECT * FROM order_items WHERE order_id = '" + id + "'")
	}
	s.answer("GET", fmt.Sprint("/orders?shopper=", n), "", http.StatusOK, fmt.Sprintf(`{"orders":[%q]}`, id), 180)
}

func (s *shop) begin() {
	s.clock = s.clock.Add(500 * time.Millisecond)
	s.trace = fmt.Sprintf("00-%016x%016x-%016x-01", s.random.Uint64(), s.random.Uint64(), s.random.Uint64())
}

func (s *shop) query(sql string) {
	fmt.Fprintf(&s.sql, "%s [41] LOG:  statement: %s /*traceparent='%s'*/\n", s.clock.Format("2006-01-02 15:04:05.000 MST"), sql, s.trace)
}

const harEntry = `{"startedDateTime":%q,"time":%.1f,%s` +
	`"request":{"method":%q,"url":%q,"headers":[{"name":"traceparent","value":%q},{"name":"Authorization","value":"Bearer sample"},%s],` +
	`"postData":{"mimeType":"application/json","text":%q}},` +
	`"response":{"status":%d,"headers":[%[7]s],"content":{"mimeType":"application/json","text":%[10]q}}}`

func (s *shop) record(marks, method, url, request string, status int, response string, millis float64) {
	const json = `{"name":"Content-Type","value":"application/json"}`
	s.calls = append(s.calls, fmt.Sprintf(harEntry, s.clock.Format(time.RFC3339Nano), millis, marks, method, url, s.trace, json, request, status, response))
}

func (s *shop) answer(method, path, request string, status int, response string, usualMillis float64) {
	s.record("", method, "http://127.0.0.1:8000"+path, request, status, response, usualMillis*s.pace*(0.8+0.2*s.random.Float64()))
}

func (s *shop) callOut(dependency, method, path string, status int, marks string) {
	if s.recording {
		return
	}
	s.record(fmt.Sprintf(`"_direction":"outbound","_dependency":%q,%s,`, dependency, marks), method, "http://127.0.0.1:8001"+path, "", status, "{}", 4)
}

func (s *shop) har() []byte {
	return []byte(`{"log":{"version":"1.2","creator":{"name":"Shipgrade demo","version":"1"},"entries":[` + strings.Join(s.calls, ",\n") + "]}}\n")
}

// accessLog writes a day of the sample service's production traffic.
func accessLog(day time.Time) []byte {
	var b strings.Builder
	for _, route := range []struct {
		call        string
		status, per int
	}{
		{"GET /products/SKU-%d", 200, 52}, {"GET /orders/%d", 200, 21}, {"POST /orders?from=%d", 201, 9}, {"GET /orders?shopper=%d", 200, 7},
		{"GET /search?q=%d", 200, 8}, {"DELETE /orders/%d", 204, 2}, {"GET /healthz?n=%d", 200, 12},
	} {
		for n := range route.per * (8 + day.Day()%4) {
			fmt.Fprintf(&b, "192.0.2.%d - - [%s] \"%s HTTP/1.1\" %d 512 \"-\" \"sample\"\n",
				1+n%250, day.UTC().Format("02/Jan/2006:15:04:05 -0700"), fmt.Sprintf(route.call, 1000+n), route.status)
		}
	}
	return []byte(b.String())
}
