package shop

import (
	"context"
	"errors"
	"slices"
	"sync"
)

var errNotFound = errors.New("not found")

// Store keeps the shop's products and orders. A product or an order that it lacks is errNotFound.
type Store interface {
	products(ctx context.Context) ([]product, error)
	price(ctx context.Context, sku string) (int, error)
	addOrder(ctx context.Context, o order) error
	order(ctx context.Context, id string) (order, error)
}

type memory struct {
	mu     sync.Mutex
	orders map[string]order
}

// InMemory returns a store with no orders, which needs no database.
func InMemory() Store { return &memory{orders: map[string]order{}} }

func (*memory) products(context.Context) ([]product, error) { return slices.Clone(products), nil }

func (*memory) price(_ context.Context, sku string) (int, error) {
	at := slices.IndexFunc(products, func(p product) bool { return p.SKU == sku })
	if at < 0 {
		return 0, errNotFound
	}
	return products[at].Price, nil
}

func (m *memory) addOrder(_ context.Context, o order) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.orders[o.ID] = o
	return nil
}

func (m *memory) order(_ context.Context, id string) (order, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	o, found := m.orders[id]
	if !found {
		return o, errNotFound
	}
	return o, nil
}
