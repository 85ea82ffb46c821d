// Package whatif grades stored results again under other conditions, and stores nothing. A preview uses a
// draft config, a forecast the acceptances that will be left on later days, and a comparison swaps what two
// reports differ in, to say why their verdicts do.
package whatif
