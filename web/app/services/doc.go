// Package services changes a service's settings and shows how it is doing: its overview on Home, its
// trend and its badge. All show the decision on the build that package builds finds current.
package services
