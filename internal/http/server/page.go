package server

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/web"
)

// routePage adds the calls that browsers make.
func (s *Server) routePage() {
	s.mux.HandleFunc("POST /v1/events", s.pageCall(s.addEvents))
	s.mux.HandleFunc("POST /v1/presses", s.pageCall(s.addPresses))
	preflight := func(w http.ResponseWriter, r *http.Request) {
		if s.admitOrigin(w, r) {
			w.Header().Set("Access-Control-Allow-Methods", http.MethodPost)
			w.Header().Set("Access-Control-Allow-Headers", "Content-Type")
			w.Header().Set("Access-Control-Max-Age", "7200")
			w.WriteHeader(http.StatusNoContent)
		}
	}
	s.mux.HandleFunc("OPTIONS /v1/events", preflight)
	s.mux.HandleFunc("OPTIONS /v1/presses", preflight)
	s.mux.Handle("GET /tactus.js", script(web.Collector, "text/javascript"))
	s.mux.Handle("GET /tactus.mjs", script(web.CollectorModule, "text/javascript"))
	s.mux.Handle("GET /tactus-debug.js", script(web.CollectorDebug, "text/javascript"))
	s.mux.Handle("GET /tactus.d.ts", script(web.CollectorTypes, "text/plain"))
}

func script(content []byte, mediaType string) http.HandlerFunc {
	tag := fmt.Sprintf(`"%.12x"`, sha256.Sum256(content))
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
		w.Header().Set("Cache-Control", "public, max-age=3600")
		w.Header().Set("ETag", tag)
		w.Header().Set("Access-Control-Allow-Origin", "*") // modules and integrity checks need it
		w.Header().Set("Cross-Origin-Resource-Policy", "cross-origin")
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	}
}

// events is the body of POST /v1/events.
type events struct {
	Token     string  `json:"token" doc:"The session's page token."`
	Stream    string  `json:"stream,omitempty" doc:"Names one document, which has its own clock and its own seq."`
	Seq       *int    `json:"seq" nullable:"false" minimum:"0" doc:"Counts the stream's batches from 0."`
	Keys      Keys    `json:"keys" required:"false"`
	Touches   Touches `json:"touches,omitempty"`
	Pasted    int     `json:"pasted,omitempty" minimum:"0" doc:"How many characters arrived without typing, after the keys."`
	TimerStep float64 `json:"timer_step,omitempty" minimum:"0" doc:"The measured step of the page's timer, in milliseconds."`
	Automated bool    `json:"automated,omitempty" doc:"Whether the browser says that a program controls it."`
	Browser   string  `json:"browser,omitempty" doc:"The browser's raw P-256 public key, in base64url."`
	Proof     string  `json:"proof,omitempty" doc:"A random string that the page will give to the site, once all its input has arrived."`
	Signature string  `json:"signature,omitempty" doc:"The browser's signature of the proof, if it has a key."`
}

func (e *events) keys() *Keys { return &e.Keys }

const maxPageBytes = 256 << 10

// pageCall returns a handler that gives a request's body to add. It sets the CORS
// headers first, so that a page can read any refusal.
func (s *Server) pageCall(add func(ctx context.Context, body []byte) error) http.HandlerFunc {
	admitted := func(w http.ResponseWriter, r *http.Request) {
		switch err := add(store.WithActor(r.Context(), "page"), r.Body.(wholeBody).Bytes()); {
		case err == nil:
			w.WriteHeader(http.StatusNoContent)
		case errors.Is(err, tactus.ErrNoSession):
			s.Unauthorized(w, r, "the token is wrong, or its session has ended or expired")
		default:
			s.WriteError(w, err)
		}
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if s.admitOrigin(w, r) {
			s.admit(s.queues.pages, maxPageBytes, w, r, admitted)
		}
	}
}

// addEvents is the busy call, so it skips the generic decoding and validation
// that the others go through.
func (s *Server) addEvents(ctx context.Context, data []byte) error {
	body, err := s.decodeEvents(data)
	if err != nil {
		return err
	}
	batch := tactus.Batch{
		Stream: body.Stream, Seq: *body.Seq, Browser: body.Browser, Proof: body.Proof, Signature: body.Signature,
		Keys: body.Keys, Touches: body.Touches, Pasted: body.Pasted, TimerStep: body.TimerStep, Automated: body.Automated,
	}
	if batch.Input, err = s.otherInput(body.Keys, data); err != nil {
		return err
	}
	if err = s.Engine.AddBatch(ctx, body.Token, batch); err == nil && s.Accepted != nil {
		s.Accepted(body.Token, batch)
	}
	return err
}

func (s *Server) decodePageBody(data []byte, body any) error {
	// The decoder's own messages can quote the body.
	err := s.unmarshal(data, body)
	syntax, notJSON := errors.AsType[*json.SyntaxError](err)
	mistyped, wrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case notJSON:
		return huma.Error400BadRequest(fmt.Sprintf("the body is not JSON, from byte %d", syntax.Offset))
	case wrongType && mistyped.Field == "":
		return huma.Error422UnprocessableEntity("the body must be a JSON object")
	case wrongType:
		return huma.Error422UnprocessableEntity(fmt.Sprintf("%s must be of type %s", mistyped.Field, mistyped.Type))
	case err != nil:
		return huma.Error422UnprocessableEntity(err.Error())
	}
	return nil
}

func (s *Server) decodeEvents(data []byte) (body events, _ error) {
	switch err := s.decodePageBody(data, &body); {
	case err != nil:
		return body, err
	case body.Seq == nil:
		return body, huma.Error422UnprocessableEntity("seq is missing")
	case len(body.Keys) > tactus.MaxBatchKeys:
		return body, huma.NewError(http.StatusRequestEntityTooLarge, fmt.Sprintf("keys has over %d keystrokes; send smaller batches", tactus.MaxBatchKeys))
	}
	return body, nil
}
