package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/internal/testutil/corpustest"
	"github.com/tactus-auth/tactus/timeline"
)

// heldOut returns every second subject. The others set the constants for entries.
func heldOut(samples []table.Sample) (kept []table.Sample) {
	for pair := range slices.Chunk(table.BySubject(samples), 2) {
		kept = append(kept, slices.Concat(pair[1:]...)...)
	}
	return kept
}

// entryTables returns what to enrol and what to verify. Each probe meets its owner's
// account and those of some strangers, who change from one probe to the next.
func entryTables(samples []table.Sample, strangers int) (enrolled, probes []table.Sample) {
	for _, trials := range eval.EntryTrials(samples, 5) {
		for i, trial := range trials {
			enrolled = append(enrolled, table.Sample{Subject: strconv.Itoa(trial.Subject), Session: trial.Enrolled[0].Field, Entries: trial.Enrolled})
			for j, e := range trial.Probes {
				add := func(account eval.EntryTrial, role string) {
					probes = append(probes, table.Sample{Subject: strconv.Itoa(account.Subject), Session: fmt.Sprint(role, len(probes)), Entries: []timeline.Entry{e}})
				}
				add(trial, "owner")
				for k := range strangers {
					add(trials[(i+1+(j*strangers+k)%(len(trials)-1))%len(trials)], "stranger")
				}
			}
		}
	}
	return enrolled, probes
}

type outcome struct {
	Verdict tactus.Verdict
	Score   float64
}

// verifyWithCommand returns an outcome for each probe.
func verifyWithCommand(t *testing.T, enrolled, probes []table.Sample) (results []outcome) {
	dir := t.TempDir()
	command := func(name string, samples []table.Sample) []byte {
		path := filepath.Join(dir, name+".csv")
		must.Succeed(t, table.WriteFile(path, slices.Values(samples)))
		cmd := exec.CommandContext(t.Context(), must.Have(buildTactus())(t), name, path, "--json", "--data", filepath.Join(dir, "data"))
		output, err := cmd.Output()
		if cmd.ProcessState.ExitCode() != 1 { // as it is if any sample does not match
			must.Succeed(t, err)
		}
		return output
	}
	command("enroll", enrolled)
	lines := json.NewDecoder(bytes.NewReader(command("verify", probes)))
	results = make([]outcome, len(probes))
	for i := range results {
		must.Succeed(t, lines.Decode(&results[i]))
	}
	return results
}

func (s *service) postEntries(call string, sample table.Sample) (r outcome) {
	body := must.Have(json.Marshal(map[string]any{"entries": sample.Entries}))(s.t)
	request := must.Have(http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.url+"/v1/accounts/"+sample.Subject+"/"+call, bytes.NewReader(body)))(s.t)
	request.Header = http.Header{"Authorization": {"Bearer " + apiKey}, "Content-Type": {"application/json"}}
	response := must.Have(http.DefaultClient.Do(request))(s.t)
	defer func() { _ = response.Body.Close() }() // only read
	if response.StatusCode != http.StatusOK {
		s.t.Fatalf("%s answers %s", call, response.Status)
	}
	must.Succeed(s.t, json.NewDecoder(response.Body).Decode(&r))
	return r
}

func TestRealEntriesThroughEnrollAndVerify(t *testing.T) {
	greyc, cmu, stripped := corpustest.Read(t, "greyc"), corpustest.Read(t, "cmu"), corpustest.Read(t, "greyc")
	for _, s := range stripped {
		for i, e := range s.Entries {
			s.Entries[i] = e.WithoutHolds()
		}
	}
	for _, set := range []struct {
		name             string
		samples          []table.Sample
		eer, ownersMatch float64
	}{{"greyc", greyc, 0.045, 0.7}, {"greyc without holds", stripped, 0.085, 0.5}, {"cmu", cmu, 0.095, 0.6}} {
		t.Run(set.name, func(t *testing.T) {
			const strangersEach = 5
			enrolled, probes := entryTables(heldOut(set.samples), strangersEach)
			results := verifyWithCommand(t, enrolled, probes)
			scores, matches := map[bool][]float64{}, map[bool]float64{}
			for i, r := range results {
				owner := i%(1+strangersEach) == 0
				if scores[owner] = append(scores[owner], r.Score); r.Verdict == tactus.Match {
					matches[owner]++
				}
			}
			eer := eval.EqualErrorRate(scores[true], scores[false])
			owners, strangers := matches[true]/float64(len(scores[true])), matches[false]/float64(len(scores[false]))
			t.Logf("EER %s; %s of owners match, and %s of strangers", eval.Percent(eer), eval.Percent(owners), eval.Percent(strangers))
			if eer > set.eer || owners < set.ownersMatch || strangers > 0.015 {
				t.Errorf("the EER may be %v, and %v of owners must match, and 0.015 of strangers may", set.eer, set.ownersMatch)
			}
			checkHTTPAgrees(t, enrolled, probes, results)
		})
	}
}

// checkHTTPAgrees sends each account a few probes, since more could lock it.
func checkHTTPAgrees(t *testing.T, enrolled, probes []table.Sample, results []outcome) {
	s := newService(t, tactus.Policy{})
	s.start("https://example.org")
	for _, sample := range enrolled {
		s.postEntries("enroll", sample)
	}
	sent := map[[2]string]int{}
	for i, probe := range probes {
		kind := [2]string{probe.Subject, probe.Session[:1]}
		if sent[kind]++; sent[kind] > 2 {
			continue
		}
		if r := s.postEntries("verify", probe); r != results[i] {
			t.Errorf("HTTP gives %+v, and the command %+v", r, results[i])
		}
	}
}

func TestKillourhyAndMaxionsBenchmark(t *testing.T) {
	cmu := corpustest.Read(t, "cmu")
	for part, samples := range map[string][]table.Sample{"held out": heldOut(cmu), "whole": cmu} {
		b := must.Have(eval.MeasureBenchmark(t.Context(), samples, func(int, int) {}))(t)
		if t.Logf("%s: %+v", part, b); b.Tactus.Mean > 0.048 {
			t.Errorf("%s: the EER is over 4.8%%", part)
		}
		if published := 0.096; part == "whole" && math.Abs(b.ScaledManhattan.Mean-published) > 0.003 {
			t.Error("their detector does not give their figure")
		}
	}
}
