// Package reportview renders readiness reports: their list, the Readiness tab, each family's page with its
// findings and evidence, the comparison of two, the upload form, and the HTML file that needs no server.
package reportview
