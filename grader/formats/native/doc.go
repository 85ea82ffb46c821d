// Package native strictly reads the JSON formats that Shipgrade defines: Measurements, Quality and Rollout.
package native
