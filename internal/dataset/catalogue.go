package dataset

import (
	"maps"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// file is one of a catalogue entry's files.
type file struct {
	name string
	// sha256 is that of the content, after unzipping if it is gzipped.
	sha256 string
	// urls are tried in turn.
	urls []string
}

// part is a file of rows, with its labels if they are kept apart.
type part struct {
	file
	labels *file
	// members are the files to read from a tar archive, in order.
	members []string
}

// entry is a data set of the catalogue.
type entry struct {
	credit       string
	reading      sweep.Dataset
	train, test  []part
	dropConstant bool
	classNames   []string // for labels that count from 0
}

func github(name, sha256, folder string) part {
	return part{file: file{name, sha256, []string{"https://raw.githubusercontent.com/" + folder + "/" + name}}}
}

func mnist(prefix, images, labels string) []part {
	mirrored := func(name, sha256 string) file {
		return file{name, sha256, []string{
			"https://ossci-datasets.s3.amazonaws.com/mnist/" + name + ".gz",
			"https://storage.googleapis.com/cvdf-datasets/mnist/" + name + ".gz",
		}}
	}
	return []part{{file: mirrored(prefix+"-images-idx3-ubyte", images), labels: new(mirrored(prefix+"-labels-idx1-ubyte", labels))}}
}

const heartFolder = "pdx-cs-ai/heart-anomaly-hw/051cdf9eaa2b95f6a11949e0f54ccf36dbed6038"

var (
	// Its checksum is published for the archive as it is, without unzipping.
	cifarArchive = file{
		"cifar-10-binary.tar.gz", "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd",
		[]string{"https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz"},
	}
	cifarClasses = []string{"airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"}
)

var catalogue = map[string]entry{
	"heart": {
		credit:  "SPECTF Heart: Cios, Kurgan and Goodenday; UCI",
		reading: sweep.Dataset{Header: sweep.NoHeader, Label: "1"},
		train: []part{
			github("SPECTF.train", "9c837e4fd4b7931d9be5304989e39f284f35f767518ffd4dfd42a6a519a9f30c", heartFolder),
			github("SPECTF.test", "467a65c81e14a71c029fa58bf9350ecdf28ff072303b99a832e8606e193a3882", heartFolder),
		},
	},
	"ionosphere": {
		credit:  "Ionosphere: Sigillito; UCI",
		reading: sweep.Dataset{Header: sweep.NoHeader, Label: "35", Drop: []string{"1", "2"}},
		train: []part{github("ionosphere.csv", "fd6dd7864b55d56dac0a1e6e24af9ccc35bf2555ac79af8ab9f3d1daa065ab83",
			"jbrownlee/Datasets/d20fcb6402ae34e653d4513b00f39257bb37ed7f")},
	},
	"parkinson": {
		credit:  "Parkinson's Disease Classification: Sakar et al. 2019; UCI",
		reading: sweep.Dataset{Header: 2, Label: "class"},
		train: []part{{file: file{
			"pd_speech_features.csv", "9495d1100beaa24005ea951d4b6588186091de4c21cc45009b027f38f699b8ab",
			[]string{"https://huggingface.co/datasets/wwydmanski/ParkinsonsDisease/resolve/main/pd_speech_features.csv"},
		}}},
	},
	"micromass": {
		credit:  "MicroMass: Mahé et al. 2014; UCI, OpenML 1514",
		reading: sweep.Dataset{Label: "Class"}, dropConstant: true,
		train: []part{github("micro-mass.arff", "eea91fa08077b830b35484b10719a096170933ea6f09a298989a6eefde72b7cb",
			"dabdul-wahab1988/neutrosophic_pls/1f77ae5f89866331630c06f2ed90db8258499748/data")},
	},
	"htad": {
		credit:  "HTAD: Garcia-Ceja et al. 2021; for research and education only",
		reading: sweep.Dataset{Label: "class"},
		train: []part{github("htad.csv", "571e25187e82631bddc100bace195c87adb62be55a835ba156dceeb31ec7938c",
			"enriquegit/multiviewstacking/9f04bc4b97db41c0b7519a9bfc31e723a9b269d2/examples")},
	},
	"mnist": {
		credit: "MNIST: LeCun, Cortes and Burges",
		train: mnist("train", "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
			"65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5"),
		test: mnist("t10k", "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
			"ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2"),
	},
	"cifar10": {
		credit: "CIFAR-10: Krizhevsky 2009", reading: sweep.Dataset{Format: "cifar"}, classNames: cifarClasses,
		train: []part{{file: cifarArchive, members: []string{
			"data_batch_1.bin", "data_batch_2.bin", "data_batch_3.bin", "data_batch_4.bin", "data_batch_5.bin",
		}}},
		test: []part{{file: cifarArchive, members: []string{"test_batch.bin"}}},
	},
	"cifar10-part": {
		credit:  "Part of CIFAR-10, 5,000 training and 1,000 test images: Krizhevsky 2009",
		reading: sweep.Dataset{Format: "cifar"}, classNames: cifarClasses,
		train: []part{{file: file{name: "cifar10-part-train.bin", sha256: "25c919756e77f926c2ce5d52f3af2a33de8d75ff7868e4fcd0fa499745217b8d"}}},
		test:  []part{{file: file{name: "cifar10-part-test.bin", sha256: "8314c96d7cd65618193bab23acdd5d4c4af15bf6dd00a1781d55beedf3be1ef5"}}},
	},
}

// Catalogue lists the names of the built-in data sets.
func Catalogue() []string { return slices.Sorted(maps.Keys(catalogue)) }

// Credit says whose work a catalogue entry is.
func Credit(name string) string { return catalogue[name].credit }

func (e entry) files() (files []file) {
	for _, p := range slices.Concat(e.train, e.test) {
		files = append(files, p.file)
		if p.labels != nil {
			files = append(files, *p.labels)
		}
	}
	return slices.CompactFunc(files, func(a, b file) bool { return a.name == b.name })
}
