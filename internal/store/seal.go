package store

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"fmt"
	"strconv"
	"time"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// A rowCipher encrypts the columns of one row. Each row has its own key, which keeps
// a busy store far below GCM's limit of 2³² random nonces for one key.
type rowCipher struct {
	row   string
	aead  cipher.AEAD
	older []*keyedHash // also tried when decrypting, during a rotation
}

func newRowCipher(row string, keys ...*keyedHash) rowCipher {
	return rowCipher{row, must.Get(cipher.NewGCMWithRandomNonce(must.Get(aes.NewCipher(keys[0].derive(row).bytes())))), keys[1:]}
}

func (k *keyring) cipherFor(table string, id ID) rowCipher {
	return newRowCipher(table+" "+strconv.FormatInt(int64(id), 10), k.rows...)
}

func (c rowCipher) seal(part string, plain []byte) []byte { return c.sealTo(nil, part, plain) }

// sealTo appends to b, which may be the empty start of plain.
func (c rowCipher) sealTo(b []byte, part string, plain []byte) []byte {
	return c.aead.Seal(b, nil, plain, []byte(c.row+" "+part))
}

func (c rowCipher) open(part string, sealed []byte) ([]byte, error) {
	plain, err := c.aead.Open(nil, nil, sealed, []byte(c.row+" "+part))
	switch {
	case err == nil:
		return plain, nil
	case len(c.older) > 0:
		return newRowCipher(c.row, c.older...).open(part, sealed)
	}
	return nil, fmt.Errorf("%w: the %s of %s does not decrypt", ErrDamaged, part, c.row)
}

func (k *keyring) sealAccount(id ID, a Account) row {
	c := k.cipherFor("account", id)
	return row{key: k.lookup(a.Name), id: id, head: c.seal("head", encodeHead(a)), profile: c.seal("profile", a.Profile)}
}

// openAccount leaves out the profile if the row does.
func (k *keyring) openAccount(r row) (a Account, _ error) {
	c := k.cipherFor("account", r.id)
	head, err := c.open("head", r.head)
	if err != nil {
		return Account{}, err
	}
	if a = decodeHead(head); r.profile != nil {
		a.Profile, err = c.open("profile", r.profile)
	}
	return a, err
}

func (k *keyring) sealRecord(state ID, account string, r Record) recordRow {
	sealed := recordRow{id: r.ID, state: state, kind: r.Kind}
	if !r.Due.IsZero() {
		sealed.due = new(r.Due.UnixMilli())
	}
	c := k.cipherFor("record", r.ID)
	plain := make([]byte, 0, binary.MaxVarintLen16+len(account)+len(r.Data)+c.aead.Overhead())
	sealed.body = c.sealTo(plain, sealed.part(), append(varint.AppendBytes(plain, account), r.Data...))
	return sealed
}

func (k *keyring) openRecord(r recordRow) (Record, error) {
	plain, err := k.cipherFor("record", r.id).open(r.part(), r.body)
	if err != nil {
		return Record{}, err
	}
	length, n := binary.Uvarint(plain)
	record := Record{ID: r.id, Kind: r.kind, Account: string(plain[n:][:length]), Data: plain[n:][length:]}
	if r.due != nil {
		record.Due = time.UnixMilli(*r.due)
	}
	return record, nil
}

// part is authenticated with the ciphertext, so the kind and state cannot be
// altered. Stored records depend on its exact wording.
func (r recordRow) part() string { return fmt.Sprintf("body (kind %d, dossier %d)", r.kind, r.state) }

func encodeHead(a Account) []byte {
	head := binary.BigEndian.AppendUint64(nil, uint64(a.Created.UnixMilli()))
	head = binary.BigEndian.AppendUint64(head, uint64(a.Updated.UnixMilli()))
	for _, text := range []string{a.Name, a.Cache.Model} {
		head = append(binary.AppendUvarint(head, uint64(len(text))), text...)
	}
	return append(head, a.Cache.Vectors...)
}

// decodeHead trusts its input, which decryption has shown to be encodeHead's.
func decodeHead(head []byte) Account {
	var a Account
	for _, t := range []*time.Time{&a.Created, &a.Updated} {
		*t, head = time.UnixMilli(int64(binary.BigEndian.Uint64(head))).UTC(), head[8:]
	}
	for _, text := range []*string{&a.Name, &a.Cache.Model} {
		length, n := binary.Uvarint(head)
		*text, head = string(head[n:][:length]), head[n:][length:]
	}
	a.Cache.Vectors = head
	return a
}
