package server

import (
	"net/http"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

func TestAuthorshipAndDuplicates(t *testing.T) {
	s, ctx := newService(t, tactus.Policy{}), t.Context()
	must.Have(s.Enroll(ctx, "ann", simulated(0, 900)))(t)
	must.Have(s.Enroll(ctx, "anne", simulated(1, 900)))(t)

	for range 2 { // An essay can be looked at again without becoming a replay.
		a := must.Have(s.Authorship(ctx, "ann", client.Sample{Keys: simulated(2, 410)}))(t)
		if last := a.Stretches[len(a.Stretches)-1]; last.Verdict != client.Match || last.From > 50 || last.To != 410 || a.OtherShare != 0 || len(a.Progress) != 17 {
			t.Errorf("the owner's typing got %+v", a)
		}
	}
	s.want(http.StatusNotFound, "POST /v1/accounts/nobody/authorship", `{"keys": [[0, 80]]}`, withKey...)
	s.want(http.StatusUnprocessableEntity, "POST /v1/accounts/ann/authorship", `{}`, withKey...)

	d := must.Have(s.Duplicates(ctx))(t)
	if d.Compared != 2 || len(d.Pairs) != 1 || d.Pairs[0].Accounts != [2]string{"ann", "anne"} || d.Pairs[0].Score < 5 {
		t.Errorf("got the duplicates %+v", d)
	}
}
