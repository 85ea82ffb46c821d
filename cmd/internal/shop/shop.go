package shop

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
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
// call asks for no token, and an order fails with a 500 when the payment provider does.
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

	mu     sync.Mutex
	tokens map[string]bool
	orders map[string]order
}

// New returns an empty shop that charges at the payment provider with this URL.
func New(build Build, payments string) http.Handler {
	s := &shop{build: build, payments: strings.TrimRight(payments, "/"), tokens: map[string]bool{}, orders: map[string]order{}}
	showOrder := s.signedIn(s.showOrder)
	if build == Faulty {
		showOrder = s.showOrder
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	mux.HandleFunc("POST /sessions", s.signIn)
	mux.HandleFunc("GET /products", s.signedIn(func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, products) }))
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

type basket struct {
	SKU      string `json:"sku"`
	Quantity int    `json:"quantity"`
}

func (s *shop) placeOrder(w http.ResponseWriter, r *http.Request) {
	var b basket
	err := json.NewDecoder(r.Body).Decode(&b)
	at := slices.IndexFunc(products, func(p product) bool { return p.SKU == b.SKU })
	if err != nil || at < 0 || b.Quantity < 1 || b.Quantity > 100 {
		refuse(w, http.StatusUnprocessableEntity, "give a known sku and a quantity from 1 to 100")
		return
	}
	o := order{ID: newID("ord_"), SKU: b.SKU, Quantity: b.Quantity, Total: b.Quantity * products[at].Price, Status: "paid", CreatedAt: time.Now().UTC()}
	status := http.StatusCreated
	if o.Charge, err = s.charge(r, &o); err != nil && s.build == Faulty {
		refuse(w, http.StatusInternalServerError, "the payment failed")
		return
	} else if err != nil {
		o.Status, status = "payment_pending", http.StatusAccepted
	}
	s.mu.Lock()
	s.orders[o.ID] = o
	s.mu.Unlock()
	w.Header().Set("Location", "/orders/"+o.ID)
	answer(w, status, o)
}

func (s *shop) showOrder(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	o, found := s.orders[r.PathValue("id")]
	s.mu.Unlock()
	if !found {
		refuse(w, http.StatusNotFound, "no such order")
		return
	}
	if s.build == Faulty {
		o.Total /= o.Quantity
	}
	answer(w, http.StatusOK, o)
}
