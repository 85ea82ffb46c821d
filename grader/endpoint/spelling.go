package endpoint

// letterPairScores says, for a letter (row) and the next (column), how much likelier that pair is in an
// English word than in random letters: the digit is log2 of the ratio, plus evenOdds. It was
// counted over the distinct words in the comments of Go's source.
var letterPairScores = [26]string{
	"16760351604868060878543340", // a
	"75547140852933740775733050", // b
	"80628237607621832648620040", // c
	"62469442930644710673742151", // d
	"63785552301668354886354620", // e
	"71448730900724830755702151", // f
	"71538367700657730874732032", // g
	"91239211801453830646602040", // h
	"65766560002669751577060306", // i
	"83369333633363863373833333", // j
	"64339460805556553485404050", // k
	"73358330803802830266541080", // l
	"86438302804463780164600020", // m
	"73777583714435642378453032", // n
	"45763451514679560866766310", // o
	"80438235703720860867611031", // p
	"22422222222222222454922222", // q
	"83559441805465740676543050", // r
	"62618427804543663278704060", // s
	"70539316900532640775503161", // t
	"67646550600778470777010302", // u
	"82329220800032620232242022", // v
	"83248207802547740763000220", // w
	"61718144811443491338441441", // x
	"44646134811677591486115145", // y
	"81449111811314611111111135", // z
}

const evenOdds = 6

// englishScore is above zero for letters that read like words and below it for random ones.
func englishScore(text string) int {
	const newWord = -3 // the hump of camelCase, which random letters have at every fourth place
	bits := 0
	for i := 1; i < len(text); i++ {
		switch a, b := text[i-1], text[i]; {
		case !isLetter(a) || !isLetter(b):
		case isLower(a) && !isLower(b):
			bits += newWord
		default:
			bits += int(letterPairScores[a|0x20-'a'][b|0x20-'a']-'0') - evenOdds
		}
	}
	return bits
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool { return isLower(c | 0x20) }

// IsGibberish reports whether a word's letters are much likelier to be random than English.
func IsGibberish(word string) bool { return englishScore(word) < -4 }
