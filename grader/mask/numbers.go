package mask

import (
	"regexp"
	"slices"
	"strings"
)

// number finds a card number or a US social security number, given its first word.
func (t text) number(start, end int) span {
	// The digits after a decimal point are no number of their own.
	if t.at(start-1) == '.' && digit.has(t.at(start-2)) {
		return span{}
	}
	switch length := end - start; {
	case length == 3 && t.at(end) == '-':
		return t.ssn(start)
	case length == 4 && (t.at(end) == ' ' || t.at(end) == '-'):
		return t.groupedCard(start)
	case length >= 14 && t.endsWord(end) && isCard(t.s[start:end]):
		return span{start, end}
	}
	return span{}
}

func (t text) endsWord(i int) bool { return !t.cutAt(i) && !alphanumeric.has(t.at(i)) }

// grouped returns the digits at i and their end, if they stand in groups of these sizes.
func (t text) grouped(i int, sizes []int) (number string, end int) {
	separator := t.at(i + sizes[0])
	end = i - 1
	for n, size := range sizes {
		if n > 0 && t.at(end) != separator || digit.run(t.s, end+1) != end+1+size {
			return "", 0
		}
		end += 1 + size
	}
	if !t.endsWord(end) {
		return "", 0
	}
	return strings.ReplaceAll(t.s[i:end], string(separator), ""), end
}

func (t text) ssn(start int) span {
	n, end := t.grouped(start, []int{3, 2, 4})
	inLongerNumber := t.at(start-1) == '-' && digit.has(t.at(start-2)) || t.at(end) == '-' && (digit.has(t.at(end+1)) || t.cutAt(end+1))
	if n == "" || inLongerNumber || n[:3] == "000" || n[:3] == "666" || n[0] == '9' || n[3:5] == "00" || n[5:] == "0000" {
		return span{}
	}
	return span{start, end}
}

func (t text) groupedCard(start int) span {
	for _, sizes := range [][]int{{4, 4, 4, 4, 3}, {4, 4, 4, 4}, {4, 6, 5}, {4, 6, 4}} {
		if number, end := t.grouped(start, sizes); isCard(number) {
			return span{start, end}
		}
	}
	return span{}
}

// issuers holds the ranges of the first four digits. Visa's retired length of 13 is left out,
// because one in ten EAN barcodes that start with 4 would pass for it.
var issuers = []struct {
	from, to string
	lengths  []int
}{
	{"4000", "4999", []int{16, 19}},                          // Visa
	{"5100", "5599", []int{16}}, {"2221", "2720", []int{16}}, // Mastercard
	{"3400", "3499", []int{15}}, {"3700", "3799", []int{15}}, // American Express
	{"6011", "6011", []int{16, 19}}, {"6440", "6599", []int{16, 19}}, // Discover
	{"3528", "3589", []int{16, 19}},                                                                   // JCB
	{"6200", "6299", []int{16, 19}},                                                                   // UnionPay
	{"3000", "3059", []int{14, 16}}, {"3600", "3699", []int{14, 16}}, {"3800", "3999", []int{14, 16}}, // Diners Club
}

func isCard(number string) bool {
	for _, issuer := range issuers {
		if slices.Contains(issuer.lengths, len(number)) && issuer.from <= number[:4] && number[:4] <= issuer.to {
			return digit.all(number) && luhn(number)
		}
	}
	return false
}

func luhn(number string) bool {
	sum := 0
	for i := range len(number) {
		d := int(number[len(number)-1-i] - '0')
		if i%2 == 1 {
			d = d*2/10 + d*2%10
		}
		sum += d
	}
	return sum%10 == 0
}

var ibanShape = regexp.MustCompile(`^[A-Z]{2}\d\d(?:[A-Z\d]{11,30}|(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3})?)`)

// iban finds an account number that starts at i. Written in groups, it may be followed by a
// word that looks like one more, so each group's end is tried.
func (t text) iban(i int) span {
	const shortest = 15
	shape := ibanShape.FindString(t.withLookahead(i)[i:])
	for end := len(shape); end >= shortest; end = strings.LastIndexByte(shape[:end], ' ') {
		if number := strings.ReplaceAll(shape[:end], " ", ""); len(number) >= shortest && t.endsWord(i+end) && mod97(number) == 1 {
			return span{i, i + end}
		}
	}
	return span{}
}

func mod97(iban string) int {
	rest := 0
	for _, c := range iban[4:] + iban[:4] {
		if c <= '9' {
			rest = (rest*10 + int(c-'0')) % 97
		} else {
			rest = (rest*100 + int(c-'A') + 10) % 97
		}
	}
	return rest
}
