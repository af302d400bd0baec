package htmltext

// A nameTable finds things by a name from a fixed list, several times as fast as
// a map would.
type nameTable[T any] [256][]named[T]

type named[T any] struct {
	name  string
	value T
}

func bucket(name string) byte { return name[0]*29 + name[len(name)-1]*5 + byte(len(name)) }

func (t *nameTable[T]) add(name string, value T) {
	t[bucket(name)] = append(t[bucket(name)], named[T]{name, value})
}

func (t *nameTable[T]) find(name string) (value T) {
	if name != "" {
		for _, entry := range t[bucket(name)] {
			if entry.name == name {
				return entry.value
			}
		}
	}
	return value
}
