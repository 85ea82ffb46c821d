// Package chart draws measures as SVG. Horizontal places are percentages, so that a drawing fills
// any width without stretching its text, and all colour comes from the stylesheet.
package chart
