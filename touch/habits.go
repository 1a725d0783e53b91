package touch

// An average is a running mean of each feature, which forgets slowly.
type average struct{ count, mean vector }

// add moves the means toward the known features of f. Each rests on at most
// about span values.
func (a *average) add(f *vector, span float64) {
	for d, x := range f {
		if known(x) {
			a.count[d] = min(a.count[d]+1, span)
			a.mean[d] += (x - a.mean[d]) / a.count[d]
		}
	}
}

// A habit is how the owner presses in one context.
type habit struct {
	context context
	average
	thumbs thumbs
}

// habits is a hash table of fixed size, in which a new context evicts a rare one.
type habits [512]habit

const probes = 8

func (h *habits) find(c context) *habit {
	if h == nil || c == 0 {
		return nil
	}
	for i := range context(probes) {
		if slot := &h[(c+i)%context(len(h))]; slot.context == c {
			return slot
		}
	}
	return nil
}

// claim empties and returns the least used of the slots that c may take.
func (h *habits) claim(c context) *habit {
	rarest := &h[c%context(len(h))]
	for i := range context(probes) {
		if slot := &h[(c+i)%context(len(h))]; slot.uses() < rarest.uses() {
			rarest = slot
		}
	}
	*rarest = habit{context: c}
	return rarest
}

func (h *habit) uses() float64 {
	if h.context == 0 {
		return -1
	}
	return max(h.count[featureX], h.count[featureHold])
}

// thumbs are the two spots on a key where the owner lands, found by running
// two-means. They count only if they lie well apart, as two thumbs' do.
type thumbs [2]struct{ count, x, y float64 }

const (
	thumbsApart = 4.0 // standard deviations of landing
	thumbUses   = 5   // the fewest landings that make a spot
)

// landingNoise holds the variances of where one thumb lands.
type landingNoise struct{ x, y float64 }

// nearest returns the spot that a landing belongs to, and its squared distance
// in units of the noise.
func (t *thumbs) nearest(x, y float64, noise landingNoise) (spot int, distance float64) {
	first, second := t.distance(0, x, y, noise), t.distance(1, x, y, noise)
	if t[1].count > 0 && second < first {
		return 1, second
	}
	return 0, first
}

func (t *thumbs) distance(spot int, x, y float64, noise landingNoise) float64 {
	dx, dy := x-t[spot].x, y-t[spot].y
	return dx*dx/noise.x + dy*dy/noise.y
}

func (t *thumbs) add(x, y float64, noise landingNoise) {
	i, distance := t.nearest(x, y, noise)
	if far := distance > thumbsApart*thumbsApart/2; far && t[0].count > 0 && t[1].count < 2 {
		i, t[1].count = 1, 0
	}
	spot := &t[i]
	spot.count++
	spot.x, spot.y = spot.x+(x-spot.x)/spot.count, spot.y+(y-spot.y)/spot.count
	if total := t[0].count + t[1].count; total > habitSpan {
		t[0].count, t[1].count = t[0].count*habitSpan/total, t[1].count*habitSpan/total
	}
}

func (t *thumbs) apart(noise landingNoise) bool {
	return min(t[0].count, t[1].count) >= max(thumbUses, (t[0].count+t[1].count)/8) &&
		t.distance(0, t[1].x, t[1].y, noise) > thumbsApart*thumbsApart
}
