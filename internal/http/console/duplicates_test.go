package console

import (
	"context"
	"html"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

func TestDuplicatesPage(t *testing.T) {
	s := newSite(t)
	must.Have(s.Engine.Enroll(t.Context(), "second", people.Session(0, 1, 900)))(t)

	gone, cancel := context.WithCancel(t.Context())
	cancel()
	w := httptest.NewRecorder()
	must.Succeed(t, (&console{Config: Config{Engine: s.Engine}}).duplicates(request{Request: httptest.NewRequestWithContext(gone, http.MethodGet, "/", nil), w: w}))
	if w.Code != http.StatusAccepted || w.Header().Get("Refresh") == "" {
		t.Errorf("a page that cannot wait got %d and %v", w.Code, w.Header())
	}

	for w.Code == http.StatusAccepted {
		w = s.send("GET /console/duplicates", "", s.as(Admin)...)
	}
	if page := w.Body.String(); !strings.Contains(html.UnescapeString(page), hostile) || !strings.Contains(page, "name=second") || strings.Contains(page, "<img") {
		t.Errorf("the pair is not shown as text: %s", page)
	}
}
