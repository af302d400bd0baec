package sender

import (
	"compress/gzip"
	"encoding/gob"
	"errors"
	"io"
	"maps"
	"os"
	"sync"
	"unique"

	"bayesmilter/mime"
	"bayesmilter/model"
	"bayesmilter/model/statedir"
)

// profileVersion goes up with every change to what [profileOf] gives.
const profileVersion = 2

// A Follower keeps a [Taught] equal to a store's ham lessons. A snapshot file
// spares it the reading of every document at each start. It is safe for
// concurrent use.
type Follower struct {
	taught *Taught
	store  model.Reader
	path   string
	opened mark // of the store, before any change that Note was told of

	noting    sync.Mutex
	pending   []model.Lesson
	stale     bool // compare with every lesson
	previewed map[model.Digest]unique.Handle[profile]

	syncing sync.Mutex
	loaded  bool
	current mark // what the index is known to equal
	saved   mark
	removed bool // the file names a sender that may have been forgotten
}

// A mark changes whenever a store's lessons do.
type mark struct {
	Clock       model.Clock
	Version     int
	Kept, Bytes [2]int64
	Suspended   int64
}

func markOf(store model.Reader) mark {
	h := store.Head()
	return mark{h.Clock, h.Version, h.Kept, h.Bytes, h.Suspended}
}

type snapshot struct {
	Version  int
	Mark     mark
	Profiles []profile
	Lessons  [][]model.Key // of each profile
}

// Follow returns a follower that has read nothing yet.
func Follow(taught *Taught, store model.Reader, path string) *Follower {
	return &Follower{taught: taught, store: store, path: path, opened: markOf(store), previewed: map[model.Digest]unique.Handle[profile]{}}
}

// Note takes word of changed lessons, or with all of any number of them, for the
// next [Follower.Sync].
func (f *Follower) Note(lessons []model.Lesson, all bool) {
	const most = 1000
	f.noting.Lock()
	defer f.noting.Unlock()
	if f.stale = f.stale || all || len(f.pending)+len(lessons) > most; !f.stale {
		f.pending = append(f.pending, lessons...)
	}
}

// Preview takes the document of a lesson that bulk work may be about to store,
// so that the [Follower.Sync] after that need not read it.
func (f *Follower) Preview(l model.Lesson, d *mime.Document) {
	if l.Label != model.Ham {
		return
	}
	p := profileOf(d)
	f.noting.Lock()
	defer f.noting.Unlock()
	f.previewed[l.Document] = p
}

// Sync brings the index up to date.
func (f *Follower) Sync() error {
	f.syncing.Lock()
	defer f.syncing.Unlock()
	now := markOf(f.store)
	f.noting.Lock()
	lessons, all := f.pending, f.stale
	f.pending, f.stale = nil, false
	f.noting.Unlock()
	if !f.loaded {
		f.loaded = true
		f.load()
		all = all || f.saved != f.opened
	}
	if all || len(lessons) > 0 {
		if err := f.store.View(func(v *model.View) error { return f.update(v, lessons, all) }); err != nil {
			f.noting.Lock()
			defer f.noting.Unlock()
			f.stale = true
			return err
		}
	}
	f.current = now
	return nil
}

// update changes the index in one step, so that no mail meets a part of the known senders.
func (f *Follower) update(v *model.View, lessons []model.Lesson, all bool) error {
	changes, unread := map[model.Key]unique.Handle[profile]{}, map[model.Key]model.Digest{}
	profiles := map[model.Digest]unique.Handle[profile]{}
	if all {
		f.noting.Lock()
		profiles, f.previewed = f.previewed, profiles
		f.noting.Unlock()
	}
	note := func(l model.Lesson) {
		key := l.Key()
		_, indexed := f.taught.lessons[key]
		switch {
		case l.State != model.Active || l.Label != model.Ham:
			delete(unread, key)
			if delete(changes, key); indexed {
				changes[key] = noProfile
			}
		case all && indexed:
			delete(changes, key)
		case profiles[l.Document] != noProfile:
			changes[key] = profiles[l.Document]
		default:
			unread[key] = l.Document
		}
	}
	if all {
		for key := range f.taught.lessons { // only this goroutine writes to it
			changes[key] = noProfile
		}
		if err := v.EachLesson(func(l model.Lesson) error { note(l); return nil }); err != nil {
			return err
		}
	} else {
		for _, l := range lessons {
			note(l)
		}
	}
	// A missing document has been forgotten since, and the learner reports a damaged one.
	if err := v.EachDocument(maps.Values(unread), func(digest model.Digest, body []byte) {
		if d := new(mime.Document); d.UnmarshalBinary(body) == nil {
			profiles[digest] = profileOf(d)
		}
	}); err != nil {
		return err
	}
	for key, digest := range unread {
		if p, found := profiles[digest]; found {
			changes[key] = p
		}
	}
	f.taught.mu.Lock()
	defer f.taught.mu.Unlock()
	for key, p := range changes {
		f.taught.put(key, p)
		f.removed = f.removed || p == noProfile
	}
	return nil
}

// load reads the snapshot. One that is missing, damaged or of another version is
// made again from the lessons.
func (f *Follower) load() {
	file, err := os.Open(f.path)
	if err != nil {
		return
	}
	defer file.Close()
	var s snapshot
	unzipped, err := gzip.NewReader(file)
	if err != nil || gob.NewDecoder(unzipped).Decode(&s) != nil || s.Version != profileVersion || len(s.Lessons) != len(s.Profiles) {
		return
	}
	if _, err := io.Copy(io.Discard, unzipped); err != nil { // the checksum comes last
		return
	}
	f.taught.mu.Lock()
	defer f.taught.mu.Unlock()
	for i, p := range s.Profiles {
		handle := unique.Make(p)
		for _, key := range s.Lessons[i] {
			f.taught.put(key, handle)
		}
	}
	f.saved = s.Mark
}

// Scrub is [Follower.Save], but only if a lesson has gone since, so that its
// sender leaves the disk.
func (f *Follower) Scrub() error {
	f.syncing.Lock()
	defer f.syncing.Unlock()
	if !f.removed {
		return nil
	}
	return f.save()
}

// Save writes the snapshot, if the lessons have changed.
func (f *Follower) Save() error {
	f.syncing.Lock()
	untouched := !f.loaded && markOf(f.store) == f.opened
	f.syncing.Unlock()
	if untouched {
		return nil
	}
	if err := f.Sync(); err != nil {
		return err
	}
	f.syncing.Lock()
	defer f.syncing.Unlock()
	if f.saved == f.current && !f.removed {
		return nil
	}
	return f.save()
}

func (f *Follower) save() error {
	s := snapshot{Version: profileVersion, Mark: f.current}
	byProfile := map[unique.Handle[profile]][]model.Key{}
	for key, p := range f.taught.lessons {
		byProfile[p] = append(byProfile[p], key)
	}
	for p, keys := range byProfile {
		s.Profiles, s.Lessons = append(s.Profiles, p.Value()), append(s.Lessons, keys)
	}
	file, err := statedir.Replace(f.path)
	if err != nil {
		return err
	}
	defer file.Discard()
	zipped, _ := gzip.NewWriterLevel(file, gzip.NoCompression) // for its checksum; the level is valid
	if err := errors.Join(gob.NewEncoder(zipped).Encode(s), zipped.Close()); err != nil {
		return err
	}
	if err := file.Commit(); err != nil {
		return err
	}
	f.saved, f.removed = f.current, false
	return nil
}
