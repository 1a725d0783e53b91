package entry

// These constants minimise the logistic loss of the score, for 2 to 40 enrolled entries
// of 6 to 24 keys. They were fitted on the first subject of each pair in the data of
// Killourhy and Maxion (2009) and of Idrus, Cherrier, Rosenberger and Bours
// (GREYC-NISLAB, 2013). An entry's level is the mean of a measure over its positions,
// and its shape is each position's difference from that.

// traits say how people vary in one measure.
type traits struct {
	// The measures, and neighbouring keys, are not independent. These weights correct for that.
	shapeWeight, levelWeight float64

	usualEntries float64 // how many of the owner's own entries usualDeviation counts for
	follow       float64 // the share of the owner's change of level that shows at each position
	skew         float64 // how many times further the owner strays upward than usual, and less far downward
	practice     float64 // how the owner's level tends to change after enrolling

	// A stranger who types the same text shows this share of the owner's shape. Around it
	// they spread, and the log of that spread grows at this rate with the owner's shape.
	shared, spread, spreadGrowth float64
}

var population = [measures]traits{
	hold:             {0.28, 0.99, 0.2, 0.69, 0.96, 0.012, -0.31, 0.295, -0.42},
	releaseToPress:   {0.14, 0.19, 150, 1.2, 2.77, -0.051, 0.11, 0.595, 1.19},
	releaseToRelease: {0.212, 0.81, 6, 0.3, 1.63, -0.114, 0.25, 0.282, 0.68},
	pressToPress:     {0.366, 1.07, 7.7, 0.43, 1.37, -0.131, 0.175, 0.404, 0.98},
}

const (
	usualDeviation = 0.173 // of one person at one position
	pooledEntries  = 2     // how many entries the owner's deviation over all positions counts for at each

	ownerLevelSpread    = 0.12
	strangerLevel       = -0.143
	strangerLevelSpread = 0.229

	// The score's offset, and how it grows with the log of the length over 16 and with
	// the reciprocal of the number enrolled.
	offsetWithHolds, offsetWithoutHolds = -0.08, -0.55
	offsetByLength, offsetByEnrolled    = 0.355, 1.02
)
