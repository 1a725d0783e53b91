package web_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/touch"
)

type touchBatch struct {
	batch
	Touches [][6]*float64 `json:"touches"`
}

func (p *phone) batches() (batches []touchBatch) {
	p.tb.Helper()
	browsertest.Wait(p.tb, "a flush", func() bool { return flush(p.Tab) })
	for _, body := range slices.Compact(p.received("/v1/events")) {
		var b touchBatch
		decoder := json.NewDecoder(strings.NewReader(body))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&b); err != nil {
			p.tb.Fatalf("bad batch %s: %v", body, err)
		}
		batches = append(batches, b)
	}
	return batches
}

// typeSecrets presses keys in every kind of place from which nothing may be sent.
func (p *phone) typeSecrets() {
	p.Focus("#word")
	p.tap("z z z")
	p.Run(`word.type = "text"`)
	p.tap("z z")
	p.Focus("#ignored")
	p.tap("z z")
	p.Focus("#text")
	p.Touch(p.at(land, 0, "z", 0))
	p.Focus("#word")
	p.Touch(p.at(lift, 0, "z", 0))
	p.wantText("word", "zzzzzz")

	p.Run(`text.focus(); kb.setAttribute("layout", "pin"); kb.flush()`)
	p.findKeys()
	p.tap("1 2 3 4")
	p.Run(`kb.removeAttribute("layout"); kb.flush()`)
	p.findKeys()
}

func TestTouchesJoinTheSessionInAStreamOfTheirOwn(t *testing.T) {
	t.Parallel()
	p := newPhone(t)
	p.Run(`Tactus.start({token: "ann"}); kb.start()`)
	p.Touch(p.at(land, 0, "a", 0), p.at(land, 1, "b", 40), p.at(lift, 1, "b", 90), p.at(lift, 0, "a", 120),
		p.at(land, 0, "shift", 200), p.at(lift, 0, "shift", 250), p.at(land, 0, "c", 300), p.at(lift, 0, "c", 370))
	p.Touch(p.at(land, 0, "backspace", 0), p.at(slide, 0, "q", 50), p.at(lift, 0, "q", 90)) // no press, but a swipe
	p.typeSecrets()
	p.Play(typing(2))
	p.Run(`kb.stop()`)
	p.tap("x y")

	batches := p.batches()
	var keys [][2]float64
	last := len(batches) - 1
	for _, b := range batches[:last] {
		keys = append(keys, b.Keys...)
		if len(b.Touches) != len(b.Keys) || b.Stream != batches[0].Stream || b.Token != "ann" {
			t.Errorf("bad batch of touches: %+v", b)
		}
		for _, touch := range b.Touches {
			if touch[2] != nil || touch[3] != nil {
				t.Error("a screen with no sensors gave a pressure or a size")
			}
		}
	}
	if worstError(keys, [][2]float64{{0, 120}, {40, 90}, {300, 370}}) > 1 {
		t.Errorf("the touches came at %v", keys)
	}
	if b := batches[last]; b.Touches != nil || len(b.Keys) != 2 || b.Stream == batches[0].Stream {
		t.Errorf("bad batch from the hardware keyboard: %+v", b)
	}
	if len(p.received("/tactus-keyboard.wasm")) > 0 {
		t.Error("the WebAssembly was loaded though unused")
	}
}

// An example is a press as an eavesdropper sees it, and its key.
type example struct {
	key  string
	seen [4]float64
}

// guess trains naive Bayes on the exact values of all typists but one, for each in turn. It returns
// the share of keys named rightly, and the area under the curve for finding spaces.
func guess(typists [][]example) (accuracy, spaces float64) {
	type cell struct {
		key     string
		feature int
		value   float64
	}
	var right, all float64
	var onSpace, offSpace []float64
	for i, tested := range typists {
		keys, cells := map[string]float64{}, map[cell]float64{}
		for _, e := range slices.Concat(slices.Concat(typists[:i], typists[i+1:])...) {
			keys[e.key]++
			for feature, value := range e.seen {
				cells[cell{e.key, feature, value}]++
			}
		}
		for _, e := range tested {
			best, total, odds := "", 0.0, map[string]float64{}
			for _, key := range slices.Sorted(maps.Keys(keys)) {
				odds[key] = keys[key]
				for feature, value := range e.seen {
					odds[key] *= (cells[cell{key, feature, value}] + 0.1) / (keys[key] + 2)
				}
				if total += odds[key]; odds[key] > odds[best] {
					best = key
				}
			}
			if all++; best == e.key {
				right++
			}
			if e.key == "Space" {
				onSpace = append(onSpace, odds["Space"]/total)
			} else {
				offSpace = append(offSpace, odds["Space"]/total)
			}
		}
	}
	slices.Sort(offSpace)
	for _, odds := range onSpace {
		below, _ := slices.BinarySearch(offSpace, odds)
		spaces += float64(below) / float64(len(onSpace)*len(offSpace))
	}
	return right / all, spaces
}

// captureUploads types taps, and returns them with exact lengths and as they were uploaded.
func (p *phone) captureUploads(taps []touch.Tap) (exact, blurred []example) {
	before := len(p.touches())
	p.play(taps)
	uploaded := p.touches()[before:]
	if len(uploaded) != len(taps) {
		p.tb.Fatalf("%d presses gave %d touches", len(taps), len(uploaded))
	}
	thousandths := func(v float64) float64 { return math.Round(1000 * v) }
	for i, tap := range taps {
		key, u := standIns.Replace(tap.Key.Name), uploaded[i]
		b := p.key(key)
		x, y := p.place(tap, tap.Events[0])
		toX, toY := p.place(tap, tap.Events[len(tap.Events)-1])
		exact = append(exact, example{key, [4]float64{thousandths((x - b.X) / b.Width), y - b.Y, thousandths((toX - x) / b.Width), toY - y}})
		blurred = append(blurred, example{key, [4]float64{*u[0], *u[1], *u[4], *u[5]}})
		for _, length := range blurred[i].seen {
			if math.Mod(length, touch.BlurStep) != 0 {
				p.tb.Fatalf("%v is not rounded to touch.BlurStep", length)
			}
		}
		if len(key) == 1 && math.Abs(*u[0]-((x-b.X)/b.Width-0.5)) > touch.BlurStep {
			p.tb.Fatalf("press %d has the offset %v, which is not its own", i, *u[0])
		}
	}
	return exact, blurred
}

func (p *phone) touches() (touches [][6]*float64) {
	for _, b := range p.batches() {
		touches = append(touches, b.Touches...)
	}
	return touches
}

func TestAnUploadWithoutKeysDoesNotNameThem(t *testing.T) {
	t.Parallel()
	const phones, typists, presses = 4, 12, 40
	exact, blurred := make([][]example, typists), make([][]example, typists)
	together(t, phones, func(p *phone, first int) {
		p.Run(`Tactus.start({token: "ann"}); kb.start()`)
		for i := first; i < typists; i += phones {
			exact[i], blurred[i] = p.captureUploads(population.Taps(i, 0, presses))
		}
	})

	shares := map[string]float64{}
	for _, e := range slices.Concat(exact...) {
		shares[e.key] += 1.0 / (typists * presses)
	}
	chance := slices.Max(slices.Collect(maps.Values(shares)))
	leak, leakedSpaces := guess(exact)
	accuracy, spaces := guess(blurred)
	t.Logf("keys named: %.3f by the commonest, %.3f from exact offsets, %.3f from the upload; spaces' AUC: %.2f and %.2f",
		chance, leak, accuracy, leakedSpaces, spaces)
	if leak < chance+0.1 || leakedSpaces < 0.9 {
		t.Error("the classifier cannot even read exact offsets")
	}
	// People do press some keys a little differently, and that much remains.
	if accuracy > chance+0.05 || spaces > 0.75 {
		t.Error("the upload names its keys")
	}
}

func TestAnUploadWithKeysHasNoTimesOrderOrSecrets(t *testing.T) {
	t.Parallel()
	const start = `Tactus.start({token: "ann"}); kb.start({send: "presses", account: "ann", token: "ann"})`
	p := newPhone(t)
	// Each press is held a millisecond longer than the last, which numbers it.
	press := func(from, to int) {
		var touches []browsertest.Touch
		for i := from; i < to; i++ {
			key, at := string(rune('a'+i%25)), 400*float64(i-from)
			touches = append(touches, p.at(land, 0, key, at), p.at(lift, 0, key, at+float64(50+i)))
		}
		p.Touch(touches...)
		p.Run(`kb.flush()`)
	}
	p.Run(start)
	press(0, 110)
	p.typeSecrets()
	p.want(`!new TextDecoder().decode(` + storedRecords + `[0].sealed).includes("hold_ms")`)
	p.reload()
	p.Run(start)
	press(110, 199)
	if n := len(p.received("/v1/presses")); n > 0 {
		t.Fatal("a batch left before it was large")
	}
	p.status.Store(http.StatusServiceUnavailable)
	press(199, 200)
	p.status.Store(http.StatusNoContent)
	press(200, 205)
	p.Run(`kb.flush()`)

	bodies := p.received("/v1/presses")
	if len(bodies) != 2 || bodies[0] != bodies[1] || len(p.batches()) > 0 {
		t.Fatalf("want one batch, tried twice, and no timeline; got %d tries and %d batches of events", len(bodies), len(p.batches()))
	}
	const one = `\{"key":"[a-y]","x":0,"y":0,"hold_ms":\d+,"pressure":null,"size":null,"drift_x":0,"drift_y":0\}`
	if !regexp.MustCompile(`^\{"token":"ann","presses":\[(` + one + `,?){200}\]\}$`).MatchString(bodies[0]) {
		t.Fatalf("the upload holds something else: %s", bodies[0])
	}
	var upload struct {
		Presses []struct {
			Hold float64 `json:"hold_ms"`
		}
	}
	if err := json.Unmarshal([]byte(bodies[0]), &upload); err != nil {
		t.Fatal(err)
	}
	// Of a random order, both correlations have a standard deviation of 0.07.
	var withPlace, withNeighbour float64
	standard := func(i float64) float64 { return (i - 99.5) / math.Sqrt(200*(200*200-1)/12.0) }
	for i, press := range upload.Presses {
		withPlace += standard(press.Hold-50) * standard(float64(i))
		withNeighbour += standard(press.Hold-50) * standard(upload.Presses[(i+1)%200].Hold-50)
	}
	if max(math.Abs(withPlace), math.Abs(withNeighbour)) > 0.35 {
		t.Errorf("the order follows the typing: correlations of %.2f and %.2f", withPlace, withNeighbour)
	}

	p.Run(`kb.stop()`)
	p.want(fmt.Sprint(storedRecords, `.length === 0`))
}
