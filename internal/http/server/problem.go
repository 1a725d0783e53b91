package server

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tactus-auth/tactus"
)

// WriteProblem answers with an RFC 9457 problem document.
func WriteProblem(w http.ResponseWriter, status int, detail string) {
	writeProblem(w, huma.NewError(status, detail))
}

func writeProblem(w http.ResponseWriter, problem huma.StatusError) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(problem.GetStatus())
	_ = json.NewEncoder(w).Encode(problem) // the client has gone
}

// IsOutage reports whether an error says that the store failed or was too slow,
// so that the answer is 503 and the request may succeed later.
func IsOutage(err error) bool {
	return errors.Is(err, tactus.ErrUnavailable) || errors.Is(err, context.DeadlineExceeded)
}

// WriteError answers with the problem that an engine's error amounts to.
func (s *Server) WriteError(w http.ResponseWriter, err error) {
	writeProblem(w, s.problem(err))
}

// A forgeryProblem is a problem document that gives reason codes.
type forgeryProblem struct {
	huma.ErrorModel
	Reasons []tactus.Reason `json:"reasons,omitempty"`
}

// problem logs an error that is not the caller's fault, and does not reveal it.
func (s *Server) problem(err error) huma.StatusError {
	if problem, ok := errors.AsType[huma.StatusError](err); ok {
		return problem
	}
	if IsOutage(err) {
		s.logError("answering a request", err)
		return huma.Error503ServiceUnavailable("the store is unavailable, so the request may not have been carried out; try again after Retry-After")
	}
	if forged, ok := errors.AsType[*tactus.ForgeryError](err); ok {
		const status = http.StatusUnprocessableEntity
		return &forgeryProblem{huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: err.Error()}, forged.Reasons}
	}
	for _, kind := range []struct {
		error
		status int
	}{
		{tactus.ErrInvalid, http.StatusUnprocessableEntity},
		{tactus.ErrNotFound, http.StatusNotFound},
		{tactus.ErrNoSession, http.StatusNotFound},
		{tactus.ErrBatchConflict, http.StatusConflict},
		{tactus.ErrSessionFull, http.StatusGone},
		{tactus.ErrTooFast, http.StatusTooManyRequests},
		{context.Canceled, http.StatusRequestTimeout},
	} {
		if errors.Is(err, kind.error) {
			return huma.NewError(kind.status, err.Error())
		}
	}
	s.logError("answering a request", err)
	return huma.Error500InternalServerError("something went wrong; the server's log says what")
}

// withoutValues keeps the request out of a validation error, where it would
// carry timings into the caller's logs.
func withoutValues(_ huma.Context, _ string, body any) (any, error) {
	if problem, ok := body.(*huma.ErrorModel); ok && len(problem.Errors) > 0 {
		const mostErrors = 10
		problem.Errors = problem.Errors[:min(len(problem.Errors), mostErrors)]
		for _, detail := range problem.Errors {
			detail.Value = nil
		}
		problem.Detail = problem.Errors[0].Location + ": " + problem.Errors[0].Message
	}
	return body, nil
}
