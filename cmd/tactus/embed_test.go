package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/table"
)

// run returns what the command prints.
func run(t *testing.T, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), "tactus", args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v: %s", args, err, &stderr)
	}
	return stdout
}

// crowd writes a table of 40 subjects at a big site and 3 at a small one, or only of the first.
func crowd(t *testing.T, subjects int) string {
	var samples []table.Sample
	for i := range subjects {
		samples = append(samples, table.Sample{
			Subject: strconv.Itoa(i), Labels: map[string]string{"site": []string{"big, old", "small"}[i/40]},
			Timeline: simulate.Population{Seed: 3}.Session(i, 1, 200),
		})
	}
	path := filepath.Join(t.TempDir(), "crowd.csv")
	must.Succeed(t, table.WriteFile(path, slices.Values(samples)))
	return path
}

// columnsOf returns, for each row of a CSV table, the numbers in the columns that start with prefix.
func columnsOf(t *testing.T, text []byte, prefix string) (numbers [][]float64) {
	rows := must.Have(csv.NewReader(bytes.NewReader(text)).ReadAll())(t)
	for _, row := range rows[1:] {
		var vector []float64
		for i, name := range rows[0] {
			if strings.HasPrefix(name, prefix) {
				vector = append(vector, must.Have(strconv.ParseFloat(row[i], 64))(t))
			}
		}
		numbers = append(numbers, vector)
	}
	return numbers
}

// figuresOf is the computation that docs/eval.md gives in NumPy.
func figuresOf(n int, score func(probe, profile int) float64) map[string]float64 {
	type pair struct {
		score float64
		owner bool
	}
	var pairs []pair
	figures := map[string]float64{}
	for probe := range n {
		rank := 1
		for profile := range n {
			if pairs = append(pairs, pair{score(probe, profile), probe == profile}); score(probe, profile) > score(probe, probe) {
				rank++
			}
		}
		for name, most := range map[string]int{"rank1": 1, "rank10": 10} {
			if rank <= most {
				figures[name] += 1 / float64(n)
			}
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(b.score, a.score) })
	var tpr, fmr float64
	for _, p := range pairs {
		tprBefore, fmrBefore := tpr, fmr
		if p.owner {
			tpr += 1 / float64(n)
		} else {
			fmr += 1 / float64(n*(n-1))
		}
		if before := tprBefore + fmrBefore; before < 1 && tpr+fmr >= 1 {
			figures["eer"] = fmrBefore + (fmr-fmrBefore)*(1-before)/(tpr+fmr-before)
		}
		if fmr <= 0.001 {
			figures["tpr_at_fmr_0_001"] = tpr
		}
	}
	return figures
}

var shortSplit = []string{"--enroll", "100", "--probe", "30", "--probe-from", "end"}

func TestEvalsFiguresFollowFromTheVectorsAndFromTheScores(t *testing.T) {
	const n = 43
	path, scoresPath := crowd(t, n), filepath.Join(t.TempDir(), "scores.csv")
	var printed map[string]any
	must.Succeed(t, json.Unmarshal(run(t, append([]string{"eval", path, "--json", "--baseline", "--scores", scoresPath}, shortSplit...)...), &printed))
	embedded := run(t, append([]string{"embed", path, "--split", "-o", "-"}, shortSplit...)...)
	if !bytes.Contains(embedded, []byte("\n0,,probe,170,30,\"big, old\",")) {
		t.Errorf("the vectors lack their place or label: %.100s", embedded)
	}

	check := func(kind, from string, score func(probe, profile int) float64) {
		want := printed[kind].(map[string]any)
		got := figuresOf(n, score)
		for _, name := range []string{"eer", "tpr_at_fmr_0_001", "rank1", "rank10"} {
			if math.Abs(got[name]-want[name].(float64)) > 1e-9 {
				t.Errorf("%s from the %s: %s is %v, but eval gives %v", kind, from, name, got[name], want[name])
			}
		}
		if got["eer"] == 0 || got["eer"] > 0.45 {
			t.Errorf("%s: an EER of %v shows nothing", kind, got["eer"])
		}
	}
	for _, kind := range []string{"person", "device", "both"} {
		vectors := columnsOf(t, embedded, kind+"_")
		check(kind, "vectors", func(probe, profile int) float64 { return floats.Dot(vectors[2*probe+1], vectors[2*profile]) })
	}
	for _, kind := range []string{"both", "baseline"} {
		scores := columnsOf(t, must.Have(os.ReadFile(scoresPath))(t), kind)
		check(kind, "scores", func(probe, profile int) float64 { return scores[n*probe+profile][0] })
	}
}

func TestGroupsAndSweepsEqualSeparateRuns(t *testing.T) {
	type figures struct{ Both json.RawMessage }
	type line struct {
		figures
		Sweep   []figures
		Figures figures
		Skipped any
	}
	eval := func(path string, flags ...string) (lines []line) {
		for text := range bytes.Lines(run(t, slices.Concat([]string{"eval", path, "--json"}, shortSplit, flags)...)) {
			lines = append(lines, line{})
			must.Succeed(t, json.Unmarshal(text, &lines[len(lines)-1]))
		}
		return lines
	}
	all := crowd(t, 43)
	got := eval(all, "--by", "site", "--sweep", "20")
	if want := eval(all, "--probe", "20")[0].Both; !bytes.Equal(got[0].Sweep[0].Both, want) {
		t.Errorf("the sweep gives %s, want %s", got[0].Sweep[0].Both, want)
	}
	if want := eval(crowd(t, 40))[0].Both; !bytes.Equal(got[1].Figures.Both, want) {
		t.Errorf("the big site has %s, want %s", got[1].Figures.Both, want)
	}
	if small := got[2]; small.Figures.Both != nil || small.Skipped != "3 subjects are too few for an error rate, which takes 8" {
		t.Errorf("the small site has %+v", small)
	}
}
