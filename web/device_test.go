package web_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/touch"
	"github.com/tactus-auth/tactus/web"
)

const onDevice = `kb.start({account: "ann", onDevice: true, send: "nothing"})`

var population = simulate.Population{Seed: 1}

func (p *phone) reload() {
	p.Do(chromedp.Reload())
	p.loaded()
}

func TestWasmFitsIn1MB(t *testing.T) {
	if size := len(web.KeyboardWasmGzip); size >= 1e6 {
		t.Errorf("the WebAssembly takes %d bytes gzipped", size)
	}
}

const enrolmentPresses = 210

// distinctOwners returns the first n typists whom the model, run natively, clearly tells from the
// next. So a failure is the page's; package mobile tests how often the model itself errs.
func distinctOwners(t *testing.T, n int) (owners []int) {
	for owner := 0; len(owners) < n; owner++ {
		if owner == 50*n {
			t.Fatal("the model tells too few typists apart")
		}
		model := touch.NewModel(nil)
		for _, press := range population.Presses(owner, 0, enrolmentPresses) {
			model.Learn(press)
		}
		if model.Judge(population.Presses(owner, 1, 15)).Score > decide.Tuning.Match+0.5 &&
			model.Judge(population.Presses(owner+1, 1, 15)).Score < decide.Tuning.Mismatch-1 {
			owners = append(owners, owner)
		}
	}
	return owners
}

func TestOfflineTheOwnerIsAcceptedAndAStrangerFlagged(t *testing.T) {
	t.Parallel()
	owners := distinctOwners(t, 3)
	together(t, len(owners), func(p *phone, i int) {
		owner := owners[i]
		p.Run(`navigator.serviceWorker.register(trustedTypes.createPolicy("app", {createScriptURL: (url) => url})
			.createScriptURL("/worker.js")).then(() => navigator.serviceWorker.ready)`)
		p.Run(onDevice)
		p.offline.Store(true)

		p.Run(`kb.vouch()`)
		p.play(population.Taps(owner, 0, enrolmentPresses))
		p.Run(`kb.reset()`)
		p.reload()
		p.Run(onDevice)
		p.play(population.Taps(owner, 1, 15))
		p.want(`verdicts.splice(0).at(-1) === "match" && strangers.length === 0`)

		p.play(population.Taps(owner+1, 1, 15))
		p.want(`strangers[0] <= 15`)
		p.tb.Logf("typist %d's stranger was flagged at press %v", owner, browsertest.Eval[[]int](p.Tab, `strangers.slice(0, 1)`))
		p.Run(`kb.flush()`)
		p.reload()
		p.Run(onDevice)
		p.want(fmt.Sprint(`kb.flagged && strangers.length === 1 && kb.learnt === `, enrolmentPresses))
	})
}

func TestTheModelIsEncryptedLearnsWhenVouchedForAndCanBeErased(t *testing.T) {
	t.Parallel()
	p := newPhone(t)
	p.Run(onDevice)
	p.Run(`timers = 0;
		for (const name of ["setTimeout", "setInterval", "requestAnimationFrame", "requestIdleCallback"]) window[name] = () => ++timers`)
	p.tap("n o b o d y")
	p.want(`timers === 0`)
	p.Run(`kb.vouch()`)
	p.tap("a n n")
	p.Run(`kb.reset()`)
	p.tap("w h o")
	p.Run(`kb.reset()`)
	p.want(`kb.learnt === 3 && verdicts.length === 12 && timers === 1`)
	p.Run(`(async () => { [record] = ` + storedRecords + ` })()`)
	p.want(`!record.key.extractable && !new TextDecoder().decode(record.sealed).includes("TTM")`)

	// A second keyboard stands for another tab, which must not bring the model back.
	p.Run(`other = document.createElement("tactus-keyboard"); other.start({account: "ann", onDevice: true})`)
	p.Run(`kb.vouch()`)
	p.tap("a n n")
	p.Run(`other.erase()`)
	p.Run(`kb.reset()`)
	p.want(`kb.learnt === 6 && ` + storedRecords + `.length === 0`)
	p.Run(onDevice)
	p.want(`kb.learnt === 0`)
	if n := len(p.received("/tactus-keyboard.wasm")); n != 1 {
		t.Errorf("the WebAssembly was fetched %d times", n)
	}
}

func TestAPINLeavesNoTraceOfItsDigits(t *testing.T) {
	t.Parallel()
	p := newPhone(t)
	p.Run(`kb.setAttribute("layout", "pin")`)
	p.findKeys()
	var sizes []int
	for _, digits := range []string{"1 1 1 1 1 1", "2 7 0 9 4 3"} {
		p.Run(onDevice)
		p.tap(digits)
		p.Run(`kb.confirm()`)
		p.want(`kb.learnt === 6`)
		sizes = append(sizes, browsertest.Eval[int](p.Tab, `(async () => `+storedRecords+`[0].sealed.byteLength)()`))
		p.Run(`kb.erase()`)
	}
	if sizes[0] != sizes[1] {
		t.Errorf("models of one digit and of six take %v bytes", sizes)
	}
}

func TestAKeyThatLiftsInASecretFieldIsNotLearnt(t *testing.T) {
	t.Parallel()
	p := newPhone(t)
	p.Run(onDevice)
	p.Run(`kb.vouch()`)
	p.tap("a")
	p.Touch(p.at(land, 0, "z", 0))
	p.Focus("#word")
	p.Touch(p.at(lift, 0, "z", 0))
	p.wantText("word", "z")
	p.Run(`kb.reset()`)
	p.want(`kb.learnt === 1`)
}

func TestStartSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	p := newPhone(t)
	p.offline.Store(true)
	p.want(`await ` + onDevice + `.catch(() => true)`)
	p.offline.Store(false)
	for options, problem := range map[string]string{
		`{onDevice: true}`:                  "need an account",
		`{send: "presses", account: "ann"}`: "need a token",
		`{onDevice: true, account: "ann", population: new ArrayBuffer(9)}`: "cannot read the population",
		`{send: "keys"}`: "send must be",
	} {
		p.want(fmt.Sprintf(`await kb.start(%s).catch((e) => e.message.includes(%q))`, options, problem))
	}
	population, err := touch.DefaultPopulation().MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	p.Run(fmt.Sprintf(`kb.start({onDevice: true, account: "ann", population: Uint8Array.fromHex("%x").buffer})`, population))
}
