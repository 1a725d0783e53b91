package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"hash/maphash"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/time/rate"

	"github.com/tactus-auth/tactus/internal/admin"
)

// authenticate returns who the audit log should say is acting, if the request
// has a backend's key with a scope, and answers it if not.
func (s *Server) authenticate(w http.ResponseWriter, r *http.Request, scope admin.Scope) (actor string, ok bool) {
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if key = strings.TrimSpace(key); !strings.EqualFold(scheme, "Bearer") || key == "" {
		s.Unauthorized(w, r, "this call needs the header Authorization: Bearer KEY")
		return "", false
	}
	given, configured := sha256.Sum256([]byte(key)), sha256.Sum256([]byte(s.APIKey))
	actor, scopes := "TACTUS_API_KEY", admin.AllScopes
	if subtle.ConstantTimeCompare(given[:], configured[:]) == 0 {
		id, valid := s.checkStoredKey(w, r, key, given)
		if !valid {
			return "", false
		}
		actor, scopes = "key "+id, admin.ScopesOf(id)
	}
	if !slices.Contains(scopes, scope) {
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="tactus", error="insufficient_scope", scope=%q`, scope))
		WriteProblem(w, http.StatusForbidden, fmt.Sprintf("this call needs a key with the scope %s; make one with: tactus keys create --scope %[1]s", scope))
		return "", false
	}
	noteBackend(r)
	return actor, true
}

// checkStoredKey asks the store every time, so that a revocation holds at once.
// A key that was right before uses a separate queue, which wrong keys cannot fill.
func (s *Server) checkStoredKey(w http.ResponseWriter, r *http.Request, key string, digest [sha256.Size]byte) (id string, valid bool) {
	q := s.queues.unknownKeys
	_, known := s.rightKeys.Load(digest)
	if known {
		q = s.queues.knownKeys
	}
	permit, ok := q.acquire(r.Context(), headBytes(r), 0)
	if !ok {
		s.shedUnread(q, w, r)
		return "", false
	}
	id, valid, err := admin.Of(s.Engine).CheckAPIKey(permit.ctx, key)
	switch permit.end(); {
	case err != nil:
		s.WriteError(w, err)
	case !valid:
		s.rightKeys.Delete(digest)
		s.Unauthorized(w, r, "the key is wrong or was revoked; make another with: tactus keys create")
	case !known:
		s.rightKeys.Store(digest, nil)
	}
	return id, valid
}

// Unauthorized answers a request whose credentials are wrong: with 401, or with
// 429 if its address keeps failing. Right credentials are never held up, or
// anyone behind the same proxy could lock the site out.
func (s *Server) Unauthorized(w http.ResponseWriter, r *http.Request, detail string) {
	if !s.failures.allow(r.RemoteAddr) {
		WriteProblem(w, http.StatusTooManyRequests, "too many requests from this address had wrong credentials")
		return
	}
	w.Header().Set("WWW-Authenticate", `Bearer realm="tactus"`)
	WriteProblem(w, http.StatusUnauthorized, detail)
}

const failureBurst, failuresPerSecond = 100, 10

// A failureLimiter hashes addresses to a fixed number of limiters, so that its
// memory is bounded however many there are.
type failureLimiter struct {
	once     sync.Once
	seed     maphash.Seed
	limiters [4096]*rate.Limiter
}

func (f *failureLimiter) allow(address string) bool {
	f.once.Do(func() {
		f.seed = maphash.MakeSeed()
		for i := range f.limiters {
			f.limiters[i] = rate.NewLimiter(failuresPerSecond, failureBurst)
		}
	})
	host, _, _ := net.SplitHostPort(address) // those without a host share a limiter
	return f.limiters[maphash.String(f.seed, host)%uint64(len(f.limiters))].Allow()
}

// parseOrigins returns the origins as browsers write them.
func parseOrigins(origins []string) (map[string]bool, error) {
	parsed, defaultPorts := map[string]bool{}, map[string]string{"http": ":80", "https": ":443"}
	var errs []error
	for _, origin := range origins {
		plain := strings.ToLower(strings.TrimSuffix(strings.TrimSpace(origin), "/"))
		u, err := url.Parse(plain)
		if err != nil || u.Host == "" || plain != u.Scheme+"://"+u.Host || strings.Contains(plain, "*") {
			errs = append(errs, fmt.Errorf("%q is not an origin, such as https://shop.example", origin))
			continue
		}
		parsed[strings.TrimSuffix(plain, defaultPorts[u.Scheme])] = true
	}
	return parsed, errors.Join(errs...)
}

// admitOrigin reports whether the page that sent a request may, and answers it if not.
func (s *Server) admitOrigin(w http.ResponseWriter, r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return true
	}
	w.Header().Set("Vary", "Origin")
	// Behind a proxy that rewrites Host, only the browser knows the origin is its own.
	_, host, _ := strings.Cut(origin, "://")
	if !s.origins[origin] && host != r.Host && r.Header.Get("Sec-Fetch-Site") != "same-origin" {
		WriteProblem(w, http.StatusForbidden, "pages of this origin may not send events; allow it with --origin")
		return false
	}
	w.Header().Set("Access-Control-Allow-Origin", origin)
	w.Header().Set("Access-Control-Expose-Headers", "Retry-After")
	return true
}
