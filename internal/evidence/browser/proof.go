package browser

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// CheckProof reports a proof in a batch that is malformed, or that the browser did
// not sign. The signature covers the batch's number, so it cannot be used again.
func CheckProof(key Key, token, stream string, seq int, proof, signature string) error {
	const shortest, longest = 22, 64
	if len(proof) < shortest || len(proof) > longest {
		return fmt.Errorf("proof must have from %d to %d characters", shortest, longest)
	}
	if !key.Signed(fmt.Sprintf("tactus proof\n%s\n%s\n%d\n%s", token, stream, seq, proof), signature) {
		return errors.New("signature is not the browser's for this proof")
	}
	return nil
}

// A SignIn is a proof that a page made before it had a session.
type SignIn struct {
	Content   string // which is the same for every use of one proof
	Time      time.Time
	Key       Key
	TimerStep float64
	Automated bool
	Fields    map[string]json.RawMessage // with the input of its channels
}

// MaxSignIn is the longest such proof, in bytes.
const MaxSignIn = 16 << 10

// signInLasts allows for a second factor before the session starts, and for a
// device whose clock is a little wrong.
const signInLasts = 10 * time.Minute

// ParseSignIn reads a proof, and reports whether it is whole, signed and recent.
func ParseSignIn(proof string, now time.Time) (_ SignIn, ok bool) {
	if len(proof) > MaxSignIn {
		return SignIn{}, false
	}
	var body struct {
		Time      int64
		Browser   string
		TimerStep float64 `json:"timer_step"`
		Automated bool
	}
	signed, signature, _ := strings.Cut(proof, ".")
	var s SignIn
	data, err := base64.RawURLEncoding.DecodeString(signed)
	if errors.Join(err, json.Unmarshal(data, &body), json.Unmarshal(data, &s.Fields)) != nil {
		return SignIn{}, false
	}
	s.Content, s.Time, s.TimerStep, s.Automated = string(data), time.UnixMilli(body.Time), body.TimerStep, body.Automated
	s.Key, err = ParseKey(body.Browser)
	return s, err == nil && s.TimerStep >= 0 && now.Sub(s.Time).Abs() < signInLasts && s.Key.Signed("tactus sign-in\n"+signed, signature)
}
