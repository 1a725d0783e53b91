package tactus

import (
	"errors"
	"fmt"
	"time"

	"github.com/tactus-auth/tactus/internal/store"
)

// Config says where an [Engine] keeps profiles and which model judges them.
type Config struct {
	// Dir is the directory of the embedded store.
	Dir string

	// Database is the URL of a PostgreSQL database, to use instead.
	Database string

	// MustExist refuses to make a store where there is none.
	MustExist bool

	// EncryptionKey is 32 bytes in base64. PostgreSQL needs it. Without it, a new
	// embedded store makes its own key and keeps it in Dir.
	EncryptionKey string

	// NewEncryptionKey is what [Engine.RotateKey] changes to. An engine that has
	// both keys works before, during and after the rotation.
	NewEncryptionKey string

	// Model defaults to the built-in one. Profiles made with one model work with
	// any other.
	Model *Model

	// Policy governs sessions and retention.
	Policy Policy

	// Now defaults to time.Now.
	Now func() time.Time
}

// StoreName says where the store is, without any password.
func (c Config) StoreName() string {
	if c.Database != "" {
		return store.DatabaseName(c.Database)
	}
	return c.Dir
}

func (c Config) storeOptions() (o store.Options, err error) {
	if (c.Dir == "") == (c.Database == "") {
		return o, errors.New("the store needs either a directory or a database")
	}
	o = store.Options{Dir: c.Dir, Database: c.Database, MustExist: c.MustExist, Now: c.Now}
	if o.Key, err = store.ParseKey(c.EncryptionKey); err != nil {
		return o, err
	}
	if o.NewKey, err = store.ParseKey(c.NewEncryptionKey); err != nil {
		return o, fmt.Errorf("the new key: %w", err)
	}
	return o, nil
}
