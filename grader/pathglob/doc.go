// Package pathglob matches paths against the globs of acceptances and chaos rules: * stands for anything
// within a segment, and a last ** for the rest.
package pathglob
