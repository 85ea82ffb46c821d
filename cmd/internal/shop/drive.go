package shop

import (
	"context"
	"net/http"
	"strings"
)

// CallsPerCustomer is how many calls Drive makes for each customer.
const CallsPerCustomer = 4

// Drive has customers visit the shop at a URL, one after another. Each signs in, lists the
// products, orders one and looks at the order. Two in three order more than one piece.
func Drive(ctx context.Context, url string, customers int) error {
	for n := range customers {
		if err := visit(ctx, strings.TrimRight(url, "/"), basket{products[n%len(products)].SKU, 1 + n%3}); err != nil {
			return err
		}
	}
	return nil
}

func visit(ctx context.Context, url string, wish basket) error {
	signedIn, err := call[session](ctx, http.MethodPost, url+"/sessions", http.Header{}, &credentials{email, password}, http.StatusCreated)
	if err != nil {
		return err
	}
	header := http.Header{"Authorization": {"Bearer " + signedIn.Token}}
	if _, err := call[[]product, struct{}](ctx, http.MethodGet, url+"/products", header, nil, http.StatusOK); err != nil {
		return err
	}
	placed, err := call[order](ctx, http.MethodPost, url+"/orders", header, &wish, http.StatusCreated)
	if err != nil {
		return err
	}
	_, err = call[order, struct{}](ctx, http.MethodGet, url+"/orders/"+placed.ID, header, nil, http.StatusOK)
	return err
}
