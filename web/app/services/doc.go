// Package services changes a service's settings and shows how it is doing: its overview on Home, its
// trend and its badge. Package builds picks the verdict that they show.
package services
