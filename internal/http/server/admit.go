package server

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

// overloaded is the type of the problem that says that a request was not begun.
const overloaded = "urn:tactus:overloaded"

var errEvicted = errors.New("evicted from the memory budget")

// admit runs next once its queue permits, or sheds the request. The body is read first, so
// that a slow sender holds no slot, and the slot is freed when the answer
// begins, so that a slow reader holds none either.
func (s *Server) admit(q *queue, maxBytes int64, w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	head := headBytes(r)
	switch {
	case r.ContentLength > maxBytes:
		s.WriteError(w, tooLarge(maxBytes))
		return
	case q.full(head + max(r.ContentLength, 0)):
		s.shedUnread(q, w, r)
		return
	}
	body, err := readBody(&q.reading, head, maxBytes, w, r)
	if errors.Is(err, errEvicted) {
		s.shed(q, w)
		return
	}
	if err = cmp.Or(err, checkText(r, body), checkOutline(body)); err != nil {
		s.WriteError(w, err)
		return
	}
	permit, ok := q.acquire(r.Context(), head, int64(len(body)))
	if !ok {
		s.shed(q, w)
		return
	}
	defer permit.end()
	r = r.WithContext(permit.ctx)
	r.Body = wholeBody{bytes.NewBuffer(body)}
	next(releasingWriter{w, permit.release}, r)
}

func (s *Server) shed(q *queue, w http.ResponseWriter) {
	q.shed.Inc()
	if count, due := s.shedLog.note(); due {
		s.Log.Warn("shedding load; tactus_requests_shed_total says of which kind", "requests", count)
	}
	problem := huma.ErrorModel{Type: overloaded, Status: http.StatusServiceUnavailable, Title: "Overloaded"}
	problem.Detail = "the service is past its capacity and did nothing with this request; send it again after Retry-After"
	writeProblem(w, &problem)
}

// shedUnread sheds a request whose body has not been read. To keep the
// connection, net/http discards the body before it answers, which must not take long.
func (s *Server) shedUnread(q *queue, w http.ResponseWriter, r *http.Request) {
	if r.ContentLength != 0 && r.ProtoMajor == 1 {
		stopReading(w, time.Now().Add(time.Second))
	}
	s.shed(q, w)
}

func stopReading(w http.ResponseWriter, at time.Time) {
	_ = http.NewResponseController(w).SetReadDeadline(at) // fails only if there is no connection to wait for
}

// headBytes is about the memory that a request holds without its body.
func headBytes(r *http.Request) int64 {
	const perValue = 64
	size := requestBytes + len(r.RequestURI)
	for name, values := range r.Header {
		for _, value := range values {
			size += len(name) + len(value) + perValue
		}
	}
	return int64(size)
}

func tooLarge(maxBytes int64) error {
	return huma.NewError(http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over %d bytes; send smaller ones", maxBytes))
}

// readBody charges the budget for the bytes that have arrived. Charging for
// Content-Length would let a sender exhaust the budget without sending anything.
func readBody(memory *budget, head, maxBytes int64, w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength == 0 {
		return nil, nil
	}
	lease := memory.acquire(head, func() { stopReading(w, time.Now()) })
	body, err := readAll(&chargingReader{io.LimitReader(r.Body, maxBytes+1), lease, head}, r.ContentLength)
	switch {
	case !lease.release():
		if r.ProtoMajor == 1 {
			w.Header().Set("Connection", "close")
		}
		return nil, errEvicted
	case errors.Is(err, os.ErrDeadlineExceeded):
		// Not 408, after which a collector would drop the batch.
		return nil, huma.Error503ServiceUnavailable("the body did not arrive in time; send it again")
	case err != nil:
		return nil, huma.Error400BadRequest("the body did not arrive whole")
	case int64(len(body)) > maxBytes:
		return nil, tooLarge(maxBytes)
	}
	return body, nil
}

// readAll believes the stated length of a body that is small enough for [requestBytes] to cover.
func readAll(from io.Reader, length int64) ([]byte, error) {
	if length < 0 || length > requestBytes {
		return io.ReadAll(from)
	}
	body := make([]byte, length)
	_, err := io.ReadFull(from, body)
	return body, err
}

// A chargingReader charges a lease for what is read through it.
type chargingReader struct {
	from  io.Reader
	lease *lease
	cost  int64
}

func (c *chargingReader) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	if c.cost += int64(n); err == nil {
		c.lease.resize(c.cost)
	}
	return n, err
}

// A wholeBody is the body of a request that has been admitted.
type wholeBody struct{ *bytes.Buffer }

func (wholeBody) Close() error { return nil }

// A releasingWriter frees its request's slots before each write of the body.
type releasingWriter struct {
	http.ResponseWriter
	release func()
}

func (w releasingWriter) Write(b []byte) (int, error) {
	w.release()
	return w.ResponseWriter.Write(b)
}

// Unwrap is for [http.ResponseController].
func (w releasingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
