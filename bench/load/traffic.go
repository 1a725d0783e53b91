package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tactus-auth/tactus/bench/internal/rig"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/timeline"
)

// A visit is a live session, and the requests that it has yet to send.
type visit struct {
	id       string
	requests [][]byte
	sizes    []int // of each request, in keystrokes
	sent     int   // keystrokes
}

// startVisits gives each session a different head start, so that their long
// windows and profile updates come at different times, as real sessions' do.
func startVisits(ctx context.Context, server *rig.Server, o options, batches int) ([]visit, error) {
	visits := make([]visit, o.sessions)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(32)
	for subject := range visits {
		group.Go(func() error {
			rng, v := rand.New(rand.NewPCG(1, uint64(subject))), &visits[subject]
			session, err := server.StartSession(ctx, rig.Name(subject), rng.Float64() < o.trusted)
			if err != nil {
				return err
			}
			v.id, v.sent = session.ID, o.warm+rng.IntN(o.warm+1)
			keys := slices.Concat(rig.Crowd.Session(subject, 1, v.sent+batches*o.keys).Segments...)
			batch := func(seq int, keys []timeline.Keystroke) client.Batch {
				return client.Batch{Token: session.Token, Stream: "page", Seq: seq, Keys: rig.Pairs(keys), TimerStep: 0.1}
			}
			for part := range slices.Chunk(keys[v.sent:], o.keys) {
				if o.checks {
					const check = `{"label": "transfer", "context": {"ip": "198.51.100.7"}}`
					v.sizes, v.requests = append(v.sizes, 0), append(v.requests, fmt.Appendf(nil,
						"POST /v1/sessions/%s/checks HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", v.id, server.Address, server.Key, len(check), check))
					continue
				}
				body, err := json.Marshal(batch(len(v.requests)+1, part))
				if err != nil {
					return err
				}
				v.sizes, v.requests = append(v.sizes, len(part)), append(v.requests, fmt.Appendf(nil,
					"POST /v1/events HTTP/1.1\r\nHost: %s\r\nContent-Type: text/plain\r\nContent-Length: %d\r\n\r\n%s", server.Address, len(body), body))
			}
			return server.AddBatch(ctx, batch(0, keys[:v.sent]))
		})
	}
	return visits, group.Wait()
}

// offer sends batches at an even rate, from each visit in turn, and returns
// their latencies. It writes prepared requests to its own connections, to leave
// the processors to the server.
func offer(ctx context.Context, address string, visits []visit, total, rate int) ([]time.Duration, error) {
	type job struct {
		number  int
		due     time.Time
		request []byte
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(total/rate)*time.Second+spareTime)
	defer cancel()
	jobs, latencies := make(chan job, total), make([]time.Duration, total)
	group, ctx := errgroup.WithContext(ctx)
	for range rig.Connections {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			close(jobs)
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		group.Go(func() error {
			answers := bufio.NewReader(conn)
			for j := range jobs {
				if err := exchange(conn, answers, j.request); err != nil {
					return err
				}
				latencies[j.number] = time.Since(j.due)
			}
			return nil
		})
	}

	start := time.Now()
	for n := 0; n < total && ctx.Err() == nil; n++ {
		due := start.Add(time.Duration(n) * time.Second / time.Duration(rate))
		time.Sleep(time.Until(due))
		v, round := &visits[n%len(visits)], n/len(visits)
		v.sent += v.sizes[round]
		jobs <- job{n, due, v.requests[round]}
	}
	close(jobs)
	if err := ctx.Err(); err != nil {
		return nil, errors.Join(group.Wait(), err)
	}
	return latencies, group.Wait()
}

func exchange(conn net.Conn, answers *bufio.Reader, request []byte) error {
	if _, err := conn.Write(request); err != nil {
		return err
	}
	response, err := http.ReadResponse(answers, nil)
	if err != nil {
		return err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("a request got %s", response.Status)
	}
	return response.Body.Close()
}

// audit checks on a sample of the sessions that their batches were all judged.
func audit(ctx context.Context, server *rig.Server, visits []visit) error {
	const sample = 200
	verdicts := map[client.Verdict]int{}
	for _, v := range visits[:min(sample, len(visits))] {
		session, err := server.CheckSession(ctx, v.id, 0)
		if err != nil {
			return err
		}
		if session.Keystrokes != v.sent {
			return fmt.Errorf("a session has %d of the %d keystrokes sent", session.Keystrokes, v.sent)
		}
		verdicts[session.Verdict]++
	}
	fmt.Println("verdicts of a sample of the sessions:", verdicts)
	return nil
}
