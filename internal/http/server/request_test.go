package server

import (
	"bytes"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/testutil/fuzztest"
)

func TestAQueryThatWouldBeIgnoredIsRefused(t *testing.T) {
	s := newService(t, tactus.Policy{})
	for call, cause := range map[string]string{
		"GET /v1/sessions?account=ann":        `unknown parameter \"account\"; this call takes [cursor limit]`,
		"GET /v1/sessions/x?frsh=60":          "frsh",
		"GET /v1/sessions/x?fresh=60&fresh=1": "fresh more than once",
		"GET /v1/sessions?limit=1;cursor=x":   "name=value",
		"DELETE /v1/accounts/ann?dry_run":     "dry_run",
	} {
		if answer, _ := s.want(422, call, "", withKey...); !strings.Contains(answer, cause) {
			t.Errorf("%s: got %s", call, answer)
		}
	}
	s.want(200, "GET /v1/sessions?limit=1&cursor=", "", withKey...)
	s.want(401, "GET /v1/auth?the=visitors", "", withKey...)
}

func TestAFloodOfValuesIsRefusedBeforeItIsDecoded(t *testing.T) {
	s := newService(t, tactus.Policy{})
	s.server.CollectPresses = true
	refuses := func(path string, size int, form, item string) {
		var flood bytes.Buffer
		for i := 0; flood.Len() < size-200; i++ {
			flood.WriteString(strings.Replace(item, "N", fmt.Sprint(i), 1) + ",")
		}
		body := strings.Replace(form, "...", strings.TrimSuffix(flood.String(), ","), 1)
		request, answer := httptest.NewRequestWithContext(t.Context(), "POST", path, strings.NewReader(body)), httptest.NewRecorder()
		request.Header.Set(withKey[0], withKey[1])
		t.Run(path+" "+form+" "+item, func(t *testing.T) {
			// Reading the body and handing it on take about six times its size.
			fuzztest.Allowance{Fixed: 1 << 20, PerByte: 9}.Run(t, len(body), func() { s.server.ServeHTTP(answer, request) })
			if answer.Code != 413 && answer.Code != 422 || answer.Body.Len() > 2000 {
				t.Errorf("got %d %.200s", answer.Code, answer.Body)
			}
		})
	}
	for _, form := range []string{
		`{"seq":0,"keys":[...]}`, `{"seq":0,"keys":[[...]]}`, `{"seq":0,"keys":[],"touches":[...]}`, `{"seq":0,"pointer":[...]}`,
		`{"seq":0,"entries":[...]}`, `{"seq":0,"entries":[{"field":"a","keys":[...]}]}`, `{"other":[...]}`, `[...]`,
	} {
		for _, item := range []string{"0", "[]"} {
			refuses("/v1/accounts/ann/verify", maxBodyBytes/4, strings.Replace(form, `"seq":0,`, "", 1), item)
			refuses("/v1/events", maxPageBytes, form, item)
		}
	}
	refuses("/v1/accounts/ann/verify", maxBodyBytes, `{"keys":[...]}`, "0")
	refuses("/v1/accounts/ann/verify", maxBodyBytes, `{...}`, `"N":0`)
	refuses("/v1/sessions", maxBodyBytes, `{"account":"ann","context":{...}}`, `"N":""`)
	refuses("/v1/presses", maxPageBytes, `{"presses":[...]}`, `{}`)
}
