package console

import (
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

func TestAuthorshipPage(t *testing.T) {
	s := newSite(t)
	s.types(0, 300)
	must.Succeed(t, s.Engine.AddBatch(t.Context(), s.session.Token, tactus.Batch{Pasted: 1200}))
	session := links(s.page(allSessions), "/console/sessions/")[0]
	s.page(session, session+"/authorship")
	must.Succeed(t, s.Engine.EndSession(t.Context(), s.session.ID))
	s.page(session+"/authorship", hostile, "Like the owner", "1,200 characters arrived without typing.", "no proof")
}
