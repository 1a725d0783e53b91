package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tactus-auth/tactus/bench/internal/rig"
	"github.com/tactus-auth/tactus/client"
)

// A schedule spaces jobs evenly. Builds that are compared take turns of a few seconds,
// since a shared machine's speed changes from one minute to the next.
type schedule struct {
	start               time.Time
	rate, build, builds int
}

func (s schedule) due(job int) time.Time {
	const turn = 3 * time.Second
	own := time.Duration(job) * time.Second / time.Duration(s.rate)
	return s.start.Add(own + own.Truncate(turn)*time.Duration(s.builds-1) + turn*time.Duration(s.build))
}

// offer sends jobs from each visit in turn, and returns their latencies. It writes
// prepared requests to its own connections, to leave the processors to the servers.
func offer(ctx context.Context, servers []*rig.Server, visits []visit, total int, when schedule) ([]time.Duration, error) {
	type job struct {
		number   int
		due      time.Time
		requests [][]byte
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	queues, latencies := make([]chan job, len(servers)), make([]time.Duration, total)
	group, ctx := errgroup.WithContext(ctx)
	for i, server := range servers {
		queues[i] = make(chan job, total)
		for range rig.Connections {
			group.Go(func() error {
				conn, err := new(net.Dialer).DialContext(ctx, "tcp", server.Address)
				if err != nil {
					return err
				}
				context.AfterFunc(ctx, func() { _ = conn.Close() })
				answers := bufio.NewReader(conn)
				for j := range queues[i] {
					if err := exchange(conn, answers, j.requests); err != nil {
						return err
					}
					latencies[j.number] = time.Since(j.due)
				}
				return nil
			})
		}
	}

	for n := 0; n < total && ctx.Err() == nil; n++ {
		due, round := when.due(n), n/len(visits)
		time.Sleep(time.Until(due))
		queues[round%len(queues)] <- job{n, due, visits[n%len(visits)].jobs[round]}
	}
	for _, jobs := range queues {
		close(jobs)
	}
	if err := ctx.Err(); err != nil {
		return nil, errors.Join(group.Wait(), err)
	}
	return latencies, group.Wait()
}

func exchange(conn net.Conn, answers *bufio.Reader, requests [][]byte) error {
	for _, request := range requests {
		if _, err := conn.Write(request); err != nil {
			return err
		}
		response, err := http.ReadResponse(answers, nil)
		if err != nil {
			return err
		}
		if response.StatusCode >= http.StatusMultipleChoices {
			problem, _ := io.ReadAll(response.Body)            // The status says enough without it.
			if !bytes.Contains(problem, []byte(`"reasons"`)) { // A few simulated typists read as machines.
				return fmt.Errorf("a request got %s %s", response.Status, problem)
			}
		}
		if err := response.Body.Close(); err != nil {
			return err
		}
	}
	return nil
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
		if session.Keystrokes != v.keystrokes {
			return fmt.Errorf("a session has %d of the %d keystrokes sent", session.Keystrokes, v.keystrokes)
		}
		verdicts[session.Verdict]++
	}
	fmt.Println("verdicts of a sample of the sessions:", verdicts)
	return nil
}
