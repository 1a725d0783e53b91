package server

import (
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

func TestHistory(t *testing.T) {
	s, ctx := newService(t, tactus.Policy{}), t.Context()
	from := map[string]string{"ip": "a secret address"}
	ann := must.Have(s.Start(ctx, client.Start{Account: "ann", Trusted: true, Context: from}))(t)
	bob := must.Have(s.StartSession(ctx, "bob", false))(t)
	must.Have(s.Check(ctx, bob.ID, client.Check{Level: client.High, Label: "transfer", Context: from}))(t)
	s.want(204, "GET /v1/auth", "", append(withKey, "Cookie", "tactus_session="+ann.ID, accountHeader, "ann", labelHeader, "browse")...)

	for want, q := range map[string]client.HistoryQuery{
		"start,start,check transfer,check browse": {Since: time.Now().Add(-time.Hour).In(time.FixedZone("", 3600))},
		"start,check browse":                      {Account: "ann"},
		"start,check transfer":                    {Session: bob.ID, Verdicts: []client.Verdict{client.Learning, client.Uncertain}},
		"check transfer":                          {Types: []string{"check"}, Actions: []client.Action{client.Challenge, client.Deny}},
		"start":                                   {Limit: 1},
		"":                                        {Until: time.Now().Add(-time.Hour)},
	} {
		var got []string
		for _, e := range must.Have(s.History(ctx, q))(t).Events {
			got = append(got, strings.TrimSpace(e.Type+" "+e.Label))
		}
		if strings.Join(got, ",") != want {
			t.Errorf("%+v gave %q, want %q", q, got, want)
		}
	}
	if newest, _ := s.want(200, "GET /v1/history?order=newest&limit=1", "", withKey...); !strings.Contains(newest, `"label":"browse"`) {
		t.Errorf("the newest event is %s", newest)
	}
	for _, query := range []string{"type=x", "verdict=match,x", "action=x", "since=yesterday", "cursor=x", "limit=0", "limit=1001", "name=ann", "account=%FF"} {
		s.want(422, "GET /v1/history?"+query, "", withKey...)
	}
	s.want(422, "POST /v1/sessions", `{"account": "ann", "context": {"ip": "`+strings.Repeat("x", 513)+`"}}`, withKey...)
	s.want(422, "POST /v1/sessions/"+ann.ID+"/checks", `{"context": {"amount": 5}}`, withKey...)
	if strings.Contains(s.log.String(), from["ip"]) {
		t.Errorf("the context was logged: %s", &s.log)
	}
}
