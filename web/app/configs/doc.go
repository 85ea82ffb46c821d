// Package configs saves and restores versions of test configs. A preview grades a config's recent
// results under a draft, which is a version that is not saved.
package configs
