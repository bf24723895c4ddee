package node

import (
	"errors"
	"net/url"
	"strings"
)

// Redact takes the secrets of the store and the bus out of an error, since their clients quote a malformed address.
func (c Config) Redact(err error) error {
	addresses := append(strings.Split(c.Bus.URL, ","), c.DatabaseURL)
	for _, secret := range append(passwords(addresses), c.Bus.Token) {
		if secret != "" && strings.Contains(err.Error(), secret) {
			err = errors.New(strings.ReplaceAll(err.Error(), secret, "[hidden]"))
		}
	}
	return err
}

// passwords returns the secret in each address: its password, or a token in place of a user. An address that cannot
// be read is secret as a whole.
func passwords(addresses []string) (secrets []string) {
	for _, address := range addresses {
		address = strings.TrimSpace(address)
		u, err := url.Parse(address)
		if err != nil || u.Host == "" {
			secrets = append(secrets, address)
			continue
		}
		password, has := u.User.Password()
		if !has && strings.HasPrefix(u.Scheme, "nats") {
			password = u.User.Username()
		}
		secrets = append(secrets, password, u.Query().Get("password"))
	}
	return secrets
}
