package pointer

import "slices"

// styleLength is the number of steps whose style is told at a time.
const styleLength = 300

// A style holds the figures by which a hand on a mouse is told from anything else.
type style struct {
	moving float64 // of steps, the share that go somewhere
	steady float64 // of steps, the share in a long run of equal distances

	// Of moves, the shares that turn by under 45 degrees, by 90 or more over some distance,
	// and by any angle sooner than a finger could change keys.
	slight, sharp, quick float64

	longestStroke int // the most ms without a rest
}

func styleOf(steps Input) style {
	const longRun, diagonal, rightAngle, threePixels, keyChange = 16, 4, 5, 6, 50
	const onePixel, diagonalPixel = 3, 4 // which alternate along a slow, sloping line
	var moves, steady, slight, sharp, quick, run, stroke, longest int
	var before int8
	for _, s := range steps {
		stillClick := before == press && s.distance == release
		if stroke += int(max(s.gap, 0)); s.gap > restGap || stillClick {
			stroke = 0
		}
		if longest = max(longest, stroke); s.distance == diagonalPixel {
			s.distance = onePixel
		}
		if s.distance != before {
			run = 0
		}
		if before = s.distance; s.distance <= 0 {
			continue
		}
		if moves, run = moves+1, run+1; run == longRun {
			steady += longRun
		} else if run > longRun {
			steady++
		}
		if s.turn >= rightAngle && s.distance > threePixels {
			sharp++
		} else if 0 < s.turn && s.turn < diagonal {
			slight++
		}
		if s.turn > 0 && 0 <= s.gap && s.gap < keyChange {
			quick++
		}
	}
	share := func(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
	return style{share(moves, len(steps)), share(steady, len(steps)), share(slight, moves), share(sharp, moves), share(quick, moves), longest}
}

func (s style) isHand() bool {
	return s.moving >= 0.4 && // Voice control jumps from click to click.
		max(s.slight, s.quick) >= 0.05 && // Mouse keys go straight, in eight directions.
		s.sharp < 0.3 && // An eye tracker jitters.
		s.longestStroke < 4500 && // A camera that follows a head never rests.
		s.steady < 0.55
}

// isScript is true of lines at a constant speed that rounding to pixels makes zigzag.
// Those of mouse keys are as steady, but straight.
func (s style) isScript() bool { return s.steady >= 0.8 && s.quick >= 0.1 }

// dwells reports whether software made a press, as for a head pointer: the pointer stayed
// in place for a while, and the button was then let go faster than a finger could.
func dwells(steps Input, at int) bool {
	const instant, dwellTime, dwellPixels = 10, 600, 60
	if at+1 == len(steps) || steps[at+1].distance != release || steps[at+1].gap < 0 || steps[at+1].gap > instant {
		return false
	}
	waited, pixels := 0, 0.0
	for _, s := range slices.Backward(steps[:at+1]) {
		if s.gap < 0 {
			break
		}
		if waited, pixels = waited+int(s.gap), pixels+s.pixels(); waited >= dwellTime {
			break
		}
	}
	return pixels <= dwellPixels
}

// byHand leaves out the stretches that a hand did not make, which the features would
// take for another person.
func byHand(steps Input) Input {
	isPress := func(s step) bool { return s.distance == press }
	first := slices.IndexFunc(steps, isPress)
	dwelling := first >= 0 && dwells(steps, first)
	kept, unbroken := steps[:0:0], true
	pieces := max((len(steps)+styleLength/2)/styleLength, 1)
	for i := range pieces {
		from, to := i*len(steps)/pieces, (i+1)*len(steps)/pieces
		clicks, dwelt := 0, 0
		for at := from; at < to; at++ {
			if isPress(steps[at]) {
				if clicks++; dwells(steps, at) {
					dwelt++
				}
			}
		}
		if clicks > 0 {
			dwelling = 2*dwelt > clicks
		}
		hand := !dwelling && styleOf(steps[from:to]).isHand()
		if hand && len(kept) == from { // Nothing has been left out, so nothing is copied.
			kept = steps[:to:to]
		} else if hand {
			if kept = append(kept, steps[from:to]...); !unbroken {
				kept[len(kept)-(to-from)].gap = unknown
			}
		}
		unbroken = hand
	}
	return kept
}
