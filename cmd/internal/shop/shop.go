package shop

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"
)

// The one account.
const (
	email    = "ada@example.com"
	password = "example-password"
)

// Build is a version of the shop.
type Build string

// The faulty build has three faults: GET /orders/{id} leaves the quantity out of the total, the same
// call asks for no token, and an order fails with a 500 when the payment provider does. Two more show only
// with a database: GET /products reads each price on its own, and an order that lost a race is not saved again.
const (
	Good   Build = "good"
	Faulty Build = "faulty"
)

type product struct {
	SKU   string `json:"sku"`
	Name  string `json:"name"`
	Price int    `json:"price"`
}

var products = []product{{"tea", "Green tea", 450}, {"mug", "Stoneware mug", 1200}, {"pot", "Teapot", 3400}}

type order struct {
	ID        string    `json:"id"`
	SKU       string    `json:"sku"`
	Quantity  int       `json:"quantity"`
	Total     int       `json:"total"`
	Status    string    `json:"status"`
	Charge    string    `json:"charge_id,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}

type shop struct {
	build    Build
	payments string
	store    Store

	mu     sync.Mutex
	tokens map[string]bool
}

// New returns a shop that charges at the payment provider with this URL.
func New(build Build, payments string, store Store) http.Handler {
	s := &shop{build: build, payments: strings.TrimRight(payments, "/"), tokens: map[string]bool{}, store: store}
	showOrder := s.signedIn(s.showOrder)
	if build == Faulty {
		showOrder = s.showOrder
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	mux.HandleFunc("POST /sessions", s.signIn)
	mux.HandleFunc("GET /products", s.signedIn(s.listProducts))
	mux.HandleFunc("POST /orders", s.signedIn(s.placeOrder))
	mux.HandleFunc("GET /orders/{id}", showOrder)
	return mux
}

func answer[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	json.NewEncoder(w).Encode(body) //nolint:errcheck // a caller that left needs no answer
}

func refuse(w http.ResponseWriter, status int, why string) {
	answer(w, status, map[string]string{"error": why})
}

func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()) }

type credentials struct {
	Email    string `json:"email"`
	Password string `json:"password"`
}

type session struct {
	Token string `json:"token"`
}

func (s *shop) signIn(w http.ResponseWriter, r *http.Request) {
	var given credentials
	if json.NewDecoder(r.Body).Decode(&given) != nil || given != (credentials{email, password}) {
		refuse(w, http.StatusUnauthorized, "wrong email or password")
		return
	}
	token := newID("")
	s.mu.Lock()
	s.tokens[token] = true
	s.mu.Unlock()
	answer(w, http.StatusCreated, session{token})
}

func (s *shop) signedIn(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		known := s.tokens[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
		s.mu.Unlock()
		if !known {
			refuse(w, http.StatusUnauthorized, "sign in first")
			return
		}
		next(w, r)
	}
}

// refuseUnserved answers for a store that failed, and reports whether it did.
func refuseUnserved(w http.ResponseWriter, err error) bool {
	if err != nil {
		refuse(w, http.StatusServiceUnavailable, "the database failed")
	}
	return err != nil
}

func (s *shop) listProducts(w http.ResponseWriter, r *http.Request) {
	list, err := s.store.products(r.Context())
	for i := 0; s.build == Faulty && i < len(list) && err == nil; i++ {
		list[i].Price, err = s.store.price(r.Context(), list[i].SKU)
	}
	if !refuseUnserved(w, err) {
		answer(w, http.StatusOK, list)
	}
}

type basket struct {
	SKU      string `json:"sku"`
	Quantity int    `json:"quantity"`
}

func (s *shop) placeOrder(w http.ResponseWriter, r *http.Request) {
	var b basket
	price, err := 0, errNotFound
	if json.NewDecoder(r.Body).Decode(&b) == nil && b.Quantity >= 1 && b.Quantity <= 100 {
		price, err = s.store.price(r.Context(), b.SKU)
	}
	if errors.Is(err, errNotFound) {
		refuse(w, http.StatusUnprocessableEntity, "give a known sku and a quantity from 1 to 100")
		return
	}
	if refuseUnserved(w, err) {
		return
	}
	o := order{ID: newID("ord_"), SKU: b.SKU, Quantity: b.Quantity, Total: b.Quantity * price, Status: "paid", CreatedAt: time.Now().UTC().Truncate(time.Microsecond)}
	status := http.StatusCreated
	if o.Charge, err = s.charge(r, &o); err != nil && s.build == Faulty {
		refuse(w, http.StatusInternalServerError, "the payment failed")
		return
	} else if err != nil {
		o.Status, status = "payment_pending", http.StatusAccepted
	}
	err = s.store.addOrder(r.Context(), o)
	for retries := 0; s.build == Good && retries < 2 && lostARace(err); retries++ {
		err = s.store.addOrder(r.Context(), o)
	}
	if refuseUnserved(w, err) {
		return
	}
	w.Header().Set("Location", "/orders/"+o.ID)
	answer(w, status, o)
}

func (s *shop) showOrder(w http.ResponseWriter, r *http.Request) {
	o, err := s.store.order(r.Context(), r.PathValue("id"))
	if errors.Is(err, errNotFound) {
		refuse(w, http.StatusNotFound, "no such order")
		return
	}
	if refuseUnserved(w, err) {
		return
	}
	if s.build == Faulty {
		o.Total /= o.Quantity
	}
	answer(w, http.StatusOK, o)
}
