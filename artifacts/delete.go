package artifacts

import (
	"context"
	"strings"

	"github.com/pcsweep/pcsweep/internal/parallel"
)

// BatchDeleter is a Store that can delete many objects with one request, as S3 can.
type BatchDeleter interface {
	Store
	// DeleteAll removes those of the objects that exist, in any order. After an
	// error, any of them may be left.
	DeleteAll(ctx context.Context, keys []string) error
}

// DeleteAll is BatchDeleter.DeleteAll for any store.
func DeleteAll(ctx context.Context, s Store, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	if batched, ok := s.(BatchDeleter); ok {
		return batched.DeleteAll(ctx, keys)
	}
	return parallel.Each(len(keys), func(i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return s.Delete(ctx, keys[i])
	})
}

// DeleteFolder removes everything inside a folder.
func DeleteFolder(ctx context.Context, s Store, folder string) error {
	names, err := s.List(ctx, folder)
	if err != nil {
		return err
	}
	var keys []string
	for _, name := range names {
		inner, isFolder := strings.CutSuffix(name, "/")
		if !isFolder {
			keys = append(keys, folder+"/"+name)
		} else if err := DeleteFolder(ctx, s, folder+"/"+inner); err != nil {
			return err
		}
	}
	return DeleteAll(ctx, s, keys)
}
