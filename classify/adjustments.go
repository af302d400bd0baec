package classify

import (
	"maps"
	"slices"
)

// AdjustmentNames returns what [Evidence.Name] can be for an adjustment.
func AdjustmentNames() []string { return slices.Sorted(maps.Values(adjustmentNames)) }
