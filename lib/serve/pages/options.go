package pages

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
)

// SecretVariable holds the client's secret, which no flag may: every user of a machine can read those.
const SecretVariable = "SB_OIDC_CLIENT_SECRET"

// minSecretLength keeps out a secret that could be guessed from a cookie. Providers make longer ones.
const minSecretLength = 20

// Options name the pages to the provider. Without a ClientID there are no pages.
type Options struct {
	ClientID string
	secret   string
}

// DeclareFlags declares --oidc-client-id. Call [Options.Check] once it is parsed.
func (o *Options) DeclareFlags(fs *flag.FlagSet) {
	fs.StringVar(&o.ClientID, "oidc-client-id", "", "the OAuth client `ID` that your provider has for the web pages; its secret is in "+SecretVariable)
}

// Check reads the secret. The issuer is that of --oidc-issuer.
func (o *Options) Check(issuer string) error {
	o.ClientID, o.secret = strings.TrimSpace(o.ClientID), strings.TrimSpace(os.Getenv(SecretVariable))
	switch {
	case o.ClientID == "":
		return nil
	case issuer == "":
		return errors.New("--oidc-client-id needs --oidc-issuer")
	case o.secret == "":
		return errors.New("--oidc-client-id needs the client's secret\nset " + SecretVariable)
	case len(o.secret) < minSecretLength:
		return fmt.Errorf("%s has under %d characters, and the cookies are sealed with it\nhave the provider make a new secret", SecretVariable, minSecretLength)
	}
	return nil
}
