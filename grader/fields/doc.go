// Package fields decodes JSON, YAML, forms and queries strictly and within bounds, and reports what is wrong
// field by field, so that a form, the API and the command line all name the same field in the same words.
package fields
