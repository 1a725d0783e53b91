package train

import "github.com/tactus-auth/tactus/internal/simulate"

// A sameDeviceGroup is consecutive pairs of a batch that all type on one lagging
// device. Lag distorts typing and is rare in recordings, so a net would
// otherwise learn it as a habit of the typist, and accept any stranger on such a
// device. Within a group, lag cannot help to tell people apart.
type sameDeviceGroup struct {
	first, end int // of its pairs
	device     simulate.Device
}

// groupsPerBatch sets the size of a group: a batch could hold this many.
const groupsPerBatch = 8

// groupOf returns the group that holds a pair of a step's batch, or nil.
func (job task) groupOf(pair, pairs int, seed uint64, step int) *sameDeviceGroup {
	size := pairs / groupsPerBatch &^ 1
	if pair >= job.groups*size {
		return nil
	}
	number := pair / size
	return &sameDeviceGroup{number * size, (number + 1) * size, simulate.LaggingDevice(stream(seed, step, -2-number))}
}

// weigh makes the strangers in the group count as much as a whole batch of them.
func (g *sameDeviceGroup) weigh(strangers []float32) {
	for i := g.first; i < g.end; i++ {
		strangers[i] *= groupsPerBatch
	}
}
