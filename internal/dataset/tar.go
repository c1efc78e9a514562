package dataset

import (
	"archive/tar"
	"errors"
	"io"
	"os"
	"path"

	"github.com/klauspost/compress/gzip"
)

// tarMembers reads some members of a gzipped archive, one after another.
type tarMembers struct {
	file    *os.File
	left    []string
	archive *tar.Reader
}

func (t *tarMembers) Read(p []byte) (int, error) {
	for {
		if t.archive != nil {
			if n, err := t.archive.Read(p); !errors.Is(err, io.EOF) {
				return n, err
			} else if n > 0 {
				return n, nil
			}
		}
		if len(t.left) == 0 {
			return 0, io.EOF
		}
		if err := t.seek(t.left[0]); err != nil {
			return 0, err
		}
		t.left = t.left[1:]
	}
}

// seek starts from the top, since the archive holds its members in no order.
func (t *tarMembers) seek(member string) error {
	unzipped, err := gzip.NewReader(io.NewSectionReader(t.file, 0, maxCatalogueBytes))
	if err != nil {
		return err
	}
	for t.archive = tar.NewReader(unzipped); ; {
		header, err := t.archive.Next()
		if err != nil {
			return errorf("the archive has no %s", member)
		} else if path.Base(header.Name) == member {
			return nil
		}
	}
}
