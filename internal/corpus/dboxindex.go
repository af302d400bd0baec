package corpus

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"sort"
)

// A dboxIndex has the flags of an sdbox folder's messages, by ascending UID.
// Dovecot keeps them nowhere but in dovecot.index and in the log of changes to
// it, whose layouts are those of its mail-index.h and mail-transaction-log.h.
type dboxIndex []dboxRecord

type dboxRecord struct {
	uid   uint32
	flags flags
}

// maxIndexBytes is enough for a folder of a million messages.
const maxIndexBytes = 64 << 20

// readDboxIndex returns what it can read. The files may be kept elsewhere.
func readDboxIndex(folder string) (x dboxIndex) {
	read := func(name string) []byte {
		path := filepath.Join(folder, name)
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxIndexBytes {
			return nil
		}
		data, _ := os.ReadFile(path)
		return data
	}
	x.load(read("dovecot.index"))
	x.replay(read("dovecot.index.log"))
	return x
}

func word(data []byte, at int) uint32 { return binary.NativeEndian.Uint32(data[at:]) }

func (x *dboxIndex) load(index []byte) {
	const version, shortestHeader, shortestRecord = 7, 36, 8
	if len(index) < shortestHeader || index[0] != version {
		return
	}
	at, size, count := int(word(index, 4)), int(word(index, 8)), word(index, 32)
	for ; count > 0 && size >= shortestRecord && at+size <= len(index); at, count = at+size, count-1 {
		x.add(index[at:])
	}
}

func (x *dboxIndex) add(record []byte) {
	if uid := word(record, 0); len(*x) == 0 || uid > (*x)[len(*x)-1].uid {
		*x = append(*x, dboxRecord{uid, flags(record[4])})
	}
}

// replay applies the whole log. Changes that the index has already come out the same.
func (x *dboxIndex) replay(log []byte) {
	const (
		version, recordHeader    = 1, 8
		typeMask                 = 0x0fffffff
		appended, appendSize     = 0x2, 8
		flagsChanged, changeSize = 0x4, 12
	)
	if len(log) < 4 || log[0] != version {
		return
	}
	log = log[min(int(binary.NativeEndian.Uint16(log[2:])), len(log)):]
	for len(log) >= recordHeader {
		size := 0
		for _, b := range log[:4] { // seven bits a byte, in units of four
			size = size<<7 | int(b&0x7f)
		}
		if size *= 4; size < recordHeader || size > len(log) {
			return
		}
		kind, body := word(log, 4)&typeMask, log[recordHeader:size]
		for ; kind == appended && len(body) >= appendSize; body = body[appendSize:] {
			x.add(body)
		}
		for ; kind == flagsChanged && len(body) >= changeSize; body = body[changeSize:] {
			for i := x.search(word(body, 0)); i < len(*x) && (*x)[i].uid <= word(body, 4); i++ {
				(*x)[i].flags = (*x)[i].flags&^flags(body[9]) | flags(body[8])
			}
		}
		log = log[size:]
	}
}

func (x *dboxIndex) search(uid uint32) int {
	return sort.Search(len(*x), func(i int) bool { return (*x)[i].uid >= uid })
}

func (x *dboxIndex) flags(uid uint32) (f flags, known bool) {
	if i := x.search(uid); i < len(*x) && (*x)[i].uid == uid {
		return (*x)[i].flags, true
	}
	return 0, false
}
