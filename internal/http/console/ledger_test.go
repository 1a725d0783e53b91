package console

import (
	"cmp"
	"fmt"
	"html"
	"log/slog"
	"math/rand/v2"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/pgtest"
)

// A replica is a site, and a client of its API.
type replica struct {
	*site
	api  *client.Client
	stop func()
}

func startReplica(t *testing.T, cfg tactus.Config) replica {
	engine := must.Get(tactus.Open(t.Context(), cfg))
	s := &site{tb: t, Server: must.Get(server.New(server.Config{Engine: engine}))}
	s.Handle(Path, must.Get(New(Config{Engine: engine, ViewerPassword: passwords[Viewer], Log: slog.New(slog.DiscardHandler)})))
	_, key, err := admin.Of(engine).CreateAPIKey(t.Context(), "")
	must.Succeed(t, err)
	listener := httptest.NewServer(s)
	return replica{s, client.New(listener.URL, key), func() { listener.Close(); _ = engine.Close() }}
}

// A ledgerLine is what a site knows of a session from its own calls and their answers.
type ledgerLine struct {
	id, account, day string
	marks            map[string]bool
}

func (l ledgerLine) note(answer client.Session, isCheck bool) {
	if answer.Verdict == client.Mismatch {
		l.marks["mismatch"], l.marks["needs_look"] = true, true
	}
	if slices.Contains(answer.Reasons, "rejected") {
		l.marks["rejected"], l.marks["needs_look"] = true, true
	}
	if isCheck && answer.Action != client.Allow && !l.marks["challenged"] {
		l.marks["challenged"], l.marks["challenged_"+answer.Reasons[0]] = true, true
	}
}

func TestTheOverviewEqualsALedgerOfCalls(t *testing.T) {
	for name, store := range map[string]func(*testing.T) tactus.Config{
		"sqlite": func(t *testing.T) tactus.Config { return tactus.Config{Dir: t.TempDir()} },
		"postgres": func(t *testing.T) tactus.Config {
			return tactus.Config{Database: pgtest.URL(t), EncryptionKey: pgtest.Key}
		},
	} {
		t.Run(name, func(t *testing.T) {
			cfg, ctx, rng := store(t), t.Context(), rand.New(rand.NewPCG(1, 2))
			var clock site
			cfg.Policy.TestMode, cfg.Now = true, func() time.Time {
				return time.Date(2030, 1, 14, 23, 40, 0, 0, time.UTC).Add(time.Duration(clock.ahead.Load()))
			}
			replicas := []replica{startReplica(t, cfg), startReplica(t, cfg)}
			defer func() { replicas[0].stop(); replicas[1].stop() }()

			var all, live []ledgerLine
			for call := range 400 { // which take 40 minutes
				if clock.ahead.Add(int64(6 * time.Second)); call == 250 {
					replicas[0].stop()
					replicas[0] = startReplica(t, cfg)
				}
				api, kind := replicas[rng.IntN(2)].api, rng.IntN(12)
				if kind < 3 || len(live) == 0 {
					trusted, account := rng.IntN(3) == 0, fmt.Sprint("user ", len(all))
					line := ledgerLine{must.Have(api.StartSession(ctx, account, trusted))(t).ID, account, cfg.Now().Format(time.DateOnly), map[string]bool{}}
					line.marks["started"], line.marks["trusted"], line.marks["untrusted"] = true, trusted, !trusted
					all, live = append(all, line), append(live, line)
					continue
				}
				i := rng.IntN(len(live))
				switch line := live[i]; kind {
				case 3:
					line.note(must.Have(api.ForceVerdict(ctx, line.id, client.Mismatch))(t), false)
				case 4:
					line.note(must.Have(api.RejectSession(ctx, line.id))(t), false)
				case 5:
					line.marks["confirmed"] = must.Have(api.ConfirmSession(ctx, line.id))(t).Trusted
				case 6:
					must.Succeed(t, api.EndSession(ctx, line.id))
					live = slices.Delete(live, i, i+1)
				case 7:
					line.note(must.Have(api.Check(ctx, line.id, client.Check{Level: client.High}))(t), true)
				default:
					line.note(must.Have(api.CheckSession(ctx, line.id, 0))(t), true)
				}
			}
			replicas[1].wantFigures(all)
		})
	}
}

// wantFigures compares each figure of the overview with the ledger, and so the list that it leads to.
func (s *site) wantFigures(ledger []ledgerLine) {
	_, table, _ := strings.Cut(s.page("/console/"), `id="figures"`)
	table, _, _ = strings.Cut(table, "</table>")
	shown, viewer := map[string]bool{}, s.as(Viewer)
	for _, figure := range regexp.MustCompile(`<a href="([^"]*)">(\d+)</a>`).FindAllStringSubmatch(table, -1) {
		link := html.UnescapeString(figure[1])
		query := must.Get(url.Parse(link)).Query()
		var want, listed []string
		for _, line := range ledger {
			if line.marks[query.Get("show")] && query.Get("from") <= line.day && line.day <= query.Get("to") {
				want, shown[line.day+query.Get("show")] = append(want, line.account), true
			}
		}
		for path := link; path != ""; {
			page := s.send("GET "+path, "", viewer...).Body.String()
			for _, row := range regexp.MustCompile(`"><bdi>(user \d+)`).FindAllStringSubmatch(page, -1) {
				listed = append(listed, row[1])
			}
			path = cmp.Or(links(page, nextLink)...)
		}
		if slices.Reverse(listed); figure[2] != fmt.Sprint(len(want)) || !slices.Equal(listed, want) {
			s.tb.Errorf("%s counts %s and lists %q, want %q", link, figure[2], listed, want)
		}
	}
	for _, line := range ledger {
		for mark, has := range line.marks {
			if has && !shown[line.day+mark] {
				s.tb.Errorf("no figure counts %s on %s", mark, line.day)
			}
		}
	}
	if len(shown) < 20 {
		s.tb.Errorf("the calls led to only %d kinds of figure", len(shown))
	}
}
