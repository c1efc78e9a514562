//go:build !unix

package kernel

import (
	"slices"
	"testing"
)

// arena has no guard pages here.
type arena struct{}

func newArena(*testing.T) *arena { return nil }

func (*arena) reset(bool) {}

func guarded[T float32 | float64](_ *arena, values []T) []T { return slices.Clone(values) }
