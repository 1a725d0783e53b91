package server

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

func TestAuthorshipAndDuplicates(t *testing.T) {
	s, ctx := newService(t, tactus.Policy{}), t.Context()
	must.Have(s.Enroll(ctx, "ann", simulated(0, 900)))(t)
	must.Have(s.Enroll(ctx, "anne", simulated(1, 900)))(t)

	for range 2 { // An essay can be looked at again without becoming a replay.
		a := must.Have(s.Authorship(ctx, "ann", client.Essay{Keys: simulated(2, 410), Pastes: []client.EssayPaste{{Time: 1e9, Characters: 9}}}))(t)
		if last := a.Stretches[len(a.Stretches)-1]; last.Verdict != client.Match || last.From > 50 || last.To != 410 || a.OtherShare != 0 || a.Pastes[0].After != 410 {
			t.Errorf("the owner's typing got %+v", a)
		}
	}
	s.want(http.StatusNotFound, "POST /v1/accounts/nobody/authorship", `{"keys": [[0, 80]]}`, withKey...)
	s.want(http.StatusUnprocessableEntity, "POST /v1/accounts/ann/authorship", `{}`, withKey...)

	session := must.Have(s.StartSession(ctx, "ann", false))(t)
	must.Succeed(t, s.AddBatch(ctx, client.Batch{Token: session.Token, Keys: simulated(3, 300), Pasted: 50}))
	if err := s.AddBatch(ctx, client.Batch{Token: session.Token, Seq: 1, Pasted: -1}); statusOf(err) != http.StatusUnprocessableEntity {
		t.Errorf("a negative paste gave %v", err)
	}
	must.Succeed(t, s.EndSession(ctx, session.ID))
	if a := must.Have(s.SessionAuthorship(ctx, session.ID))(t); a.Stretches[len(a.Stretches)-1].Verdict != client.Match || a.Pastes[0].Characters != 50 {
		t.Errorf("the owner's session got %+v", a)
	}

	d := must.Have(s.Duplicates(ctx))(t)
	if d.Compared != 2 || len(d.Pairs) != 1 || d.Pairs[0].Accounts != [2]string{"ann", "anne"} || d.Pairs[0].Score < 5 {
		t.Errorf("got the duplicates %+v", d)
	}
}

func TestASlowSearchIsAskedForAgain(t *testing.T) {
	s := newService(t, tactus.Policy{})
	defer func(usual time.Duration) { searchWait = usual }(searchWait)
	searchWait = 0
	// The Go client goes on asking while the answer is null.
	if body, header := s.want(http.StatusAccepted, "GET /v1/duplicates", "", withKey...); strings.TrimSpace(body) != "null" || header.Get("Retry-After") == "" {
		t.Errorf("got %q and %v", body, header)
	}
}
