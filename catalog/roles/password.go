package roles

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/xdg-go/scram"

	"fedproxy/sql/pgerr"
)

// PostgreSQL's factors for a new verifier.
const (
	iterations = 4096
	saltSize   = 16
)

var (
	verifierForm = regexp.MustCompile(`^SCRAM-SHA-256\$(\d+):([^$]+)\$([^:]+):(.+)$`)
	md5Form      = regexp.MustCompile(`^md5[0-9a-f]{32}$`)
)

// NewVerifier returns what is stored in place of a password, in PostgreSQL's
// form. A password that already has that form, as psql's \password sends it, is kept.
func NewVerifier(password string) (string, error) {
	if _, ok := parseVerifier(password); ok || password == "" {
		return password, nil
	}
	if md5Form.MatchString(password) {
		return "", pgerr.Unsupported("an MD5 password")
	}
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil {
		// PostgreSQL and its drivers take a password as it is where SASLprep refuses it.
		if client, err = scram.SHA256.NewClientUnprepped("", password, ""); err != nil {
			return "", err
		}
	}
	salt := make([]byte, saltSize)
	rand.Read(salt)
	keys, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: string(salt), Iters: iterations})
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", iterations, encode(salt), encode(keys.StoredKey), encode(keys.ServerKey)), err
}

func parseVerifier(verifier string) (scram.StoredCredentials, bool) {
	match := verifierForm.FindStringSubmatch(verifier)
	if match == nil {
		return scram.StoredCredentials{}, false
	}
	count, countErr := strconv.Atoi(match[1])
	salt, saltErr := base64.StdEncoding.DecodeString(match[2])
	stored, storedErr := base64.StdEncoding.DecodeString(match[3])
	server, serverErr := base64.StdEncoding.DecodeString(match[4])
	ok := errors.Join(countErr, saltErr, storedErr, serverErr) == nil && len(stored) == sha256.Size && len(server) == sha256.Size
	return scram.StoredCredentials{KeyFactors: scram.KeyFactors{Salt: string(salt), Iters: count}, StoredKey: stored, ServerKey: server}, ok
}
