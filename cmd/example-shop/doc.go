// Command example-shop is a small service to try `shipgrade record` and `shipgrade replay` on.
package main
