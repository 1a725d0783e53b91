package web_test

import (
	"fmt"
	"testing"
)

const learning = onDevice + `.then(() => kb.vouch())`

// measure reports the processor time that the page's scripts take for each of the presses in run.
func (p *phone) measure(b *testing.B, presses int, run func()) {
	scriptSeconds := scriptClock(p.Tab)
	before := scriptSeconds()
	for b.Loop() {
		run()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1e6*(scriptSeconds()-before)/float64(presses*b.N), "µs/press")
}

// BenchmarkPressReplayed calls the keyboard's handlers with recorded events, back to back. It
// covers finding the key and the field, scoring, learning and saving, but not editing the text.
func BenchmarkPressReplayed(b *testing.B) { atThreeSizes(b, benchmarkReplay) }

func benchmarkReplay(b *testing.B, presses int) {
	const recorded = 50
	replay := fmt.Sprintf("replay(%d)", presses/recorded)
	p := newPhone(b)
	p.Run(`handlers = {}; events = [];
		HTMLDivElement.prototype.addEventListener = function (type, handler, options) {
			handlers[type] = handler;
			if (type.startsWith("pointer")) addEventListener.call(this, type, (event) => events.push(event));
			addEventListener.call(this, type, handler, options);
		};
		kb.replaceWith(Object.assign(document.createElement("tactus-keyboard"), {id: "kb"}));
		document.execCommand = () => true;
		document.activeElement.value = "some text"; // or each press would be checked as a field's first
		replay = (rounds) => new Promise((done) => setTimeout(() => {
			while (rounds--) for (const event of events) handlers[event.type](event);
			done(kb.flush());
		}))`)
	p.play(population.Taps(0, 0, recorded))
	p.Run(learning)
	p.Run(replay)
	p.measure(b, presses, func() { p.Run(replay) })
	p.want(fmt.Sprint("kb.learnt > ", presses*3/2))
}

// BenchmarkPressTouched has Chromium deliver each event on its own, to caches that have gone
// cold, and includes editing and laying out the text. Unstarted is the cost of typing alone.
func BenchmarkPressTouched(b *testing.B) {
	for name, start := range map[string]string{"unstarted": "0", "learning": learning} {
		b.Run(name, func(b *testing.B) {
			const presses = 220
			p := newPhone(b)
			p.Run(start)
			taps := population.Taps(0, 0, 2*presses)
			p.play(taps[:presses])
			p.measure(b, presses, func() { p.play(taps[presses:]) })
		})
	}
}
