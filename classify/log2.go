package classify

import "math/bits"

// Logarithms are integers in units of 1/bit, so that a sum does not depend on
// its order or on the processor: nodes with the same lessons agree exactly.
const bit = 1 << 16

// mantissaLogs[i] is log2(1 + i/256), found by repeated squaring.
var mantissaLogs = func() (logs [257]int32) {
	for i := range 256 {
		x := uint64(256+i) << 22 // 30 binary places
		for place := int32(bit / 2); place > 0; place /= 2 {
			if x = x * x >> 30; x >= 2<<30 {
				x /= 2
				logs[i] += place
			}
		}
	}
	logs[256] = bit
	return logs
}()

// log2 returns the logarithm of x, which must not be 0.
func log2(x uint64) int32 {
	zeros := bits.LeadingZeros64(x)
	x <<= zeros & 63
	i, rest := int(uint8(x>>55)), int32(uint8(x>>47))
	return int32(63-zeros)*bit + mantissaLogs[i] + (mantissaLogs[i+1]-mantissaLogs[i])*rest>>8
}
