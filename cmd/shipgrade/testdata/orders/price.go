// Package orders is the sample project of the guide.
package orders

// Total returns what a basket costs, in cents.
func Total(prices ...int) int {
	total := 0
	for _, price := range prices {
		total += price
	}
	return total + Shipping(total)
}

// Shipping is free from 50.00.
func Shipping(goods int) int {
	if goods == 0 || goods >= 5000 {
		return 0
	}
	return 490
}
