package model

import (
	"encoding/hex"
	"iter"
)

// listed selects the identities or digests of an argument from [listOf]. One
// query for many costs far less than one for each.
const listed = "(SELECT unhex(value) FROM json_each(?))"

func listOf[H ~[16]byte](hashes iter.Seq[H]) string {
	list := []byte(`[""`) // which no hash equals
	for hash := range hashes {
		list = append(hex.AppendEncode(append(list, `,"`...), hash[:]), '"')
	}
	return string(append(list, ']'))
}
