// Package collecttest makes input files and checks measurements for the tests of collectors. Only tests import it.
package collecttest
