// Package bench holds the benchmarks of pages, through the real router, on the histories of benchdata. The
// benchmark that times every route is in web/e2e, beside the role table that it walks.
package bench
