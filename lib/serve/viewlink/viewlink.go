// Package viewlink makes the secret at the end of a link to an answer, and seals a call under it.
//
// The audit log keeps the secret's [Secret.ID] and the sealed call, and never the secret. So
// whoever has both the link and the log can read the call, and nobody who has only one.
package viewlink

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"math/big"
	"regexp"
	"strings"
	"time"
)

// Lifetime is how long a link can be opened.
const Lifetime = 7 * 24 * time.Hour

// A Secret is random letters and digits, which no chat program takes for punctuation or markup.
type Secret string

// secretLength gives 119 bits.
const secretLength = 20

// New returns a new secret.
func New() Secret {
	random := make([]byte, 32)
	_, _ = rand.Read(random) // it never fails
	digits := new(big.Int).SetBytes(random).Text(62)
	return Secret(digits[len(digits)-secretLength:])
}

var letters = regexp.MustCompile(`^[0-9A-Za-z]+$`)

// Parse returns the secret of a link. It also takes the secret alone.
func Parse(link string) (Secret, error) {
	link = strings.TrimSpace(link)
	secret := link[strings.LastIndex(link, "/")+1:]
	if len(secret) != secretLength || !letters.MatchString(secret) {
		return "", errors.New("this is not a whole link to an answer")
	}
	return Secret(secret), nil
}

// ID names the link in the audit log. It does not give the secret away.
func (s Secret) ID() string { return hex.EncodeToString(s.derive("id")[:12]) }

func (s Secret) derive(purpose string) []byte {
	sum := sha256.Sum256([]byte("sb link " + purpose + "\n" + string(s)))
	return sum[:]
}

func (s Secret) cipher() cipher.AEAD {
	block, _ := aes.NewCipher(s.derive("key")) // the key has a valid size
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// padTo keeps the size of a sealed call from telling the length of a value in it.
const padTo = 64

// Seal encrypts the JSON of a call's arguments. They open only together with the tool's name.
func (s Secret) Seal(tool string, arguments []byte) []byte {
	padded := append(bytes.Clone(arguments), bytes.Repeat([]byte(" "), padTo-len(arguments)%padTo)...)
	return s.cipher().Seal(nil, nil, padded, []byte(tool))
}

// Open returns the arguments that [Secret.Seal] took. It fails if anything has been changed.
func (s Secret) Open(tool string, sealed []byte) ([]byte, error) {
	padded, err := s.cipher().Open(nil, nil, sealed, []byte(tool))
	return bytes.TrimRight(padded, " "), err
}
