package personal

import (
	"maps"

	"bayesmilter/classify"
)

// Adjustments returns the evidence that comes from own reports, each in English.
func Adjustments() map[classify.Adjustment]string { return maps.Clone(adjustmentNames) }
