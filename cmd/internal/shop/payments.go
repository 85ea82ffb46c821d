package shop

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

const chargeTimeout = 2 * time.Second

type charge struct {
	ID     string `json:"id,omitempty"`
	Order  string `json:"order_id"`
	Amount int    `json:"amount"`
}

// Payments returns the payment provider, which takes every charge.
func Payments() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /charges", func(w http.ResponseWriter, r *http.Request) {
		var c charge
		if json.NewDecoder(r.Body).Decode(&c) != nil || c.Amount < 1 {
			refuse(w, http.StatusUnprocessableEntity, "give an amount")
			return
		}
		c.ID = newID("ch_")
		answer(w, http.StatusCreated, c)
	})
	return mux
}

// charge passes the trace headers on, which ties its call to the request that caused it.
func (s *shop) charge(r *http.Request, o *order) (id string, err error) {
	ctx, cancel := context.WithTimeout(r.Context(), chargeTimeout)
	defer cancel()
	header := http.Header{}
	for _, name := range []string{"Traceparent", "Tracestate", "B3", "X-B3-Traceid", "X-B3-Spanid"} {
		header[name] = r.Header[name]
	}
	made, err := call[charge](ctx, http.MethodPost, s.payments+"/charges", header, &charge{Order: o.ID, Amount: o.Total}, http.StatusCreated)
	return made.ID, err
}

// call sends a body, unless it is nil, and reads an answer of the wanted status.
func call[Out, In any](ctx context.Context, method, url string, header http.Header, body *In, wanted int) (out Out, err error) {
	var text []byte
	if body != nil {
		if text, err = json.Marshal(body); err != nil {
			return out, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(text))
	if err != nil {
		return out, err
	}
	request.Header = header.Clone()
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return out, err
	}
	defer response.Body.Close()
	if response.StatusCode != wanted {
		return out, fmt.Errorf("%s %s answered %s, not %d", method, url, response.Status, wanted)
	}
	return out, json.NewDecoder(response.Body).Decode(&out)
}
