// Package qualityinput turns reviews, scans, test results and a built folder into the evidence of a Quality iteration.
package qualityinput
