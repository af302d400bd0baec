package config

import (
	"fmt"
	"math"
	"strconv"

	"bayesmilter/internal/signals"
)

// maxWeight keeps a slip from outweighing every score there is.
const maxWeight = 100

// signalSettings returns the keys of the table [signals].
func (c *Config) signalSettings() []setting {
	all := []setting{set("signals.max_action", `"quarantine"`, parsed(&c.Policy.SignalLimit, blockedAction))}
	for _, kind := range signals.Table() {
		all = append(all, set("signals."+string(kind.Name), fmt.Sprintf("%.1f", kind.Weight), weight(c.Policy.Signals, kind)))
	}
	return all
}

// weight is a signal's weight, which keeps the sign of its default, or false for off.
func weight(weights signals.Weights, kind signals.Kind) value {
	return value{
		show: func() string {
			if weights[kind.Name] == 0 {
				return "false"
			}
			return strconv.FormatFloat(weights[kind.Name], 'f', -1, 64)
		},
		read: func(raw any) error {
			n, ok := asNumber(raw)
			if raw != false && (!ok || n*kind.Weight < 0 || math.Abs(n) > maxWeight) {
				return typeError(fmt.Sprintf("a weight from 0 to %.0f without quotes, or false for off", math.Copysign(maxWeight, kind.Weight)))
			}
			weights[kind.Name] = n
			return nil
		},
	}
}
