package classify

import (
	"math"

	"bayesmilter/model"
)

const (
	binsPerBit = 4
	middleBin  = 128
)

// Bin returns the bin of a lesson that the table has not been taught yet.
func (c *Classifier) Bin(t *model.Table, features Features) model.Bin {
	score := calibrate(c.tally(t, features).best)
	return model.Bin(min(max(math.Round(score*binsPerBit)+middleBin, 1), math.MaxUint8))
}
