package personal

import (
	"strings"

	"bayesmilter/model"
)

// The directory is stored as entries, which nodes share and exports hold. Names
// and addresses have no control characters, so a line break parts them.
const (
	addressPrefix = "address:"
	barredPrefix  = "barred:"

	ofMailbox = "mailbox"
	ofAlias   = "alias"
)

// An Address is one whose mail a user gets, besides their name.
type Address struct {
	Address string `json:"address"`
	Owner   string `json:"-"`
	Alias   bool   `json:"alias"` // it is not the address of the mailbox itself
}

// Entry returns the address as it is stored.
func (a Address) Entry() model.Entry {
	e := model.Entry{Key: addressPrefix + a.Address + "\n" + a.Owner, Value: ofMailbox}
	if a.Alias {
		e.Value = ofAlias
	}
	return e
}

// BarEntry returns the entry that bars a user, or lifts the bar.
func BarEntry(owner string, barred bool) model.Entry {
	e := model.Entry{Key: barredPrefix + owner}
	if barred {
		e.Value = "yes"
	}
	return e
}

// InDirectory reports whether an entry is part of a [Directory].
func InDirectory(e model.Entry) bool {
	return strings.HasPrefix(e.Key, addressPrefix) || strings.HasPrefix(e.Key, barredPrefix)
}

// A Directory says which addresses lead to which users, and whose reports are
// barred from counting for anyone else. It never changes.
type Directory struct {
	byAddress, byOwner map[string][]Address
	barred             map[string]bool
}

// NewDirectory reads a directory from entries, and passes over any others.
func NewDirectory(entries []model.Entry) Directory {
	d := Directory{map[string][]Address{}, map[string][]Address{}, map[string]bool{}}
	for _, e := range entries {
		if e.Value == "" {
			continue
		}
		if owner, ok := strings.CutPrefix(e.Key, barredPrefix); ok {
			d.barred[owner] = true
		} else if pair, ok := strings.CutPrefix(e.Key, addressPrefix); ok {
			a := Address{Alias: e.Value == ofAlias}
			a.Address, a.Owner, _ = strings.Cut(pair, "\n")
			d.byAddress[a.Address], d.byOwner[a.Owner] = append(d.byAddress[a.Address], a), append(d.byOwner[a.Owner], a)
		}
	}
	return d
}

// Addresses returns a user's known addresses, for reading only.
func (d Directory) Addresses(owner string) []Address { return d.byOwner[owner] }

// Barred reports whether a user's reports count for their own mail alone.
func (d Directory) Barred(owner string) bool { return d.barred[owner] }

// BarredOwners returns all who are barred, in no order.
func (d Directory) BarredOwners() (owners []string) {
	for owner := range d.barred {
		owners = append(owners, owner)
	}
	return owners
}
