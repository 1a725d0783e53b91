package server

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
)

func FuzzBodiesReadAsWithEncodingJSON(f *testing.F) {
	for _, body := range []string{
		`{"token":"t","seq":1,"keys":[[1.5,2],[3,4]],"pointer":[[1,2,3]]}`,
		`{"keys":[[1,2]],"Keys":[[3,4]]}`, `{"keys":[],"KEYS":[[3,4]],"pointer":[[1,2,3]]}`, `{"keys":[[1,2]],"keys":null}`,
		`{"keys":[[1]],"seq":"x"}`, `{"keys":[[1,2]],"seq":1,}`, `{"\u006beys":[[1,2]]}`, `["keys",[[1,2]]]`,
	} {
		f.Add([]byte(body))
	}
	s := &Server{inputNames: []string{"pointer"}}
	f.Fuzz(func(t *testing.T, body []byte) {
		var got, want events
		gotErr, wantErr := s.unmarshal(body, &got), json.Unmarshal(body, &want)
		got.Touches, want.Touches = nil, nil // which can hold NaN
		if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) || wantErr == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v and %v, want %+v and %v", body, got, gotErr, want, wantErr)
		}
	})
}
