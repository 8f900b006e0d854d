package embed

import (
	"bufio"
	"fmt"
	"hash"
	"iter"
	"os"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"sb/lib/cli/text"
)

// The special tokens of BERT's vocabulary.
const (
	unknownToken = 100
	firstToken   = 101 // [CLS]
	lastToken    = 102 // [SEP]
)

// maxWordLength is the most characters that WordPiece tries to split.
const maxWordLength = 100

// A vocabulary numbers word pieces. One that continues a word begins with ##.
type vocabulary map[string]int32

func readVocabulary(path string, sum hash.Hash) (vocabulary, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	v := make(vocabulary, vocabularySize)
	for lines := bufio.NewScanner(text.NewReader(file)); len(v) <= vocabularySize && lines.Scan(); {
		if piece := lines.Bytes(); len(piece) > 0 {
			v[string(piece)] = int32(len(v))
			sum.Write(piece)
			sum.Write([]byte{'\n'})
		}
	}
	if len(v) != vocabularySize {
		return nil, fmt.Errorf("vocab.txt does not list %d word pieces", vocabularySize)
	}
	return v, nil
}

// tokenize returns at most limit tokens, the two that frame a text included.
func (v vocabulary) tokenize(s string, limit int) []int32 {
	tokens := []int32{firstToken}
	for word := range bertWords(s) {
		tokens = v.appendPieces(tokens, word)
		if len(tokens) >= limit {
			break
		}
	}
	return append(tokens[:min(len(tokens), limit-1)], lastToken)
}

// appendPieces splits a word greedily, taking the longest known piece each time.
func (v vocabulary) appendPieces(tokens []int32, word string) []int32 {
	if utf8.RuneCountInString(word) > maxWordLength {
		return append(tokens, unknownToken)
	}
	before := len(tokens)
	for rest, marker := word, 0; len(rest) > marker; marker = len("##") {
		end := len(rest)
		for end > marker && v[rest[:end]] == 0 { // token 0 is padding, which no word spells
			end--
		}
		if end == marker {
			return append(tokens[:before], unknownToken)
		}
		tokens = append(tokens, v[rest[:end]])
		rest = "##" + rest[end:]
	}
	return tokens
}

// bertWords splits text as the uncased BERT tokenizer does: in lower case,
// without accents or control characters, and with each punctuation mark and
// each Chinese character as a word of its own.
func bertWords(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var word []byte
		flush := func() bool {
			ended := string(word)
			word = word[:0]
			return ended == "" || yield(ended)
		}
		for _, r := range norm.NFD.String(s) {
			switch {
			case isIgnored(r):
			case unicode.IsSpace(r):
				if !flush() {
					return
				}
			case standsAlone(r):
				if !flush() || !yield(string(r)) {
					return
				}
			default:
				word = utf8.AppendRune(word, unicode.ToLower(r))
			}
		}
		flush()
	}
}

func isIgnored(r rune) bool {
	if r == '\t' || r == '\n' || r == '\r' {
		return false
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Mn)
}

func standsAlone(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r) || unicode.Is(ideographs, r)
}

// ideographs is what BERT takes for Chinese, which is less than [unicode.Han].
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{{Lo: 0x3400, Hi: 0x4dbf, Stride: 1}, {Lo: 0x4e00, Hi: 0x9fff, Stride: 1}, {Lo: 0xf900, Hi: 0xfaff, Stride: 1}},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2a6df, Stride: 1}, {Lo: 0x2a700, Hi: 0x2b81f, Stride: 1},
		{Lo: 0x2b920, Hi: 0x2ceaf, Stride: 1}, {Lo: 0x2f800, Hi: 0x2fa1f, Stride: 1},
	},
}
