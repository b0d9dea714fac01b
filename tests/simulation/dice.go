package simulation

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"time"
)

// dice gives each user of a seed its own sequence.
func dice(seed uint64, user string) *rand.Rand {
	stream := fnv.New64a()
	stream.Write([]byte(user))
	return rand.New(rand.NewPCG(seed, stream.Sum64()))
}

func percent(dice *rand.Rand, chance float64) bool { return dice.Float64()*100 < chance }

func oneOf[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

func between(dice *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(dice.Int64N(int64(most-least)))
}

// deck deals every card once before it repeats any, so that a short run misses none.
type deck[T any] struct{ cards, left []T }

func (d *deck[T]) deal(dice *rand.Rand) (card T) {
	if len(d.left) == 0 {
		d.left = slices.Clone(d.cards)
		dice.Shuffle(len(d.left), func(i, j int) { d.left[i], d.left[j] = d.left[j], d.left[i] })
	}
	card, d.left = d.left[0], d.left[1:]
	return card
}
