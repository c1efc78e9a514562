package bundle

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// Packer writes a folder as an archive.
type Packer func(w io.Writer, folder fs.FS) error

// PackerFor chooses the kind of archive by a file's name.
func PackerFor(name string) (Packer, error) {
	lower := strings.ToLower(name)
	switch {
	case strings.HasSuffix(lower, ".zip"):
		return packZip, nil
	case strings.HasSuffix(lower, ".tar.gz"), strings.HasSuffix(lower, ".tgz"):
		return packTar, nil
	}
	return nil, fmt.Errorf("%q names no archive; end it in .zip or .tar.gz", name)
}

func packZip(w io.Writer, folder fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(folder), archive.Close())
}

func packTar(w io.Writer, folder fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(folder), archive.Close(), compressed.Close())
}
