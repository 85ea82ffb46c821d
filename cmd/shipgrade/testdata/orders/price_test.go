package orders

import "testing"

func TestAnEmptyBasketIsFree(t *testing.T) {
	if got := Total(); got != 0 {
		t.Errorf("total is %d, want 0", got)
	}
}

func TestASmallBasketPaysShipping(t *testing.T) {
	if got := Total(1000, 250); got != 1740 {
		t.Errorf("total is %d, want 1740", got)
	}
}

func TestShippingIsFreeFromFifty(t *testing.T) {
	if got := Shipping(5000); got != 0 {
		t.Errorf("shipping is %d, want 0", got)
	}
}
