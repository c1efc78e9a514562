package render

import (
	"bytes"
	"io"
	"testing"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/table"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func rendered(t *testing.T, format string, rows ...table.Row) string {
	var file, out bytes.Buffer
	w := artifacts.NewTableWriter(&file, []table.Column{{Name: "name", Type: table.Text}, {Name: "x", Type: table.Float}, {Name: "p", Type: table.Floats}})
	for _, row := range rows {
		w.Append(row)
	}
	Check(t, w.Close())
	Check(t, Table(&out, io.NewSectionReader(bytes.NewReader(file.Bytes()), 0, int64(file.Len())), format))
	return out.String()
}

func TestTextFormats(t *testing.T) {
	rows := []table.Row{{"a,\"b\"\x1b", -1.0 / 3, []float64{0.5, 1}}, {nil, nil, nil}}
	for format, want := range map[string]string{
		"csv":   "name,x,p\n\"a,\"\"b\"\"\x1b\",-0.3333333333333333,\"[0.5,1]\"\n,,\n",
		"json":  "[\n" + `{"name":"a,\"b\"\u001b","x":-0.3333333333333333,"p":[0.5,1]},` + "\n" + `{"name":null,"x":null,"p":null}` + "\n]\n",
		"table": "name       x         p\n" + `a,"b"\x1b  -0.33333  [0.5 1]` + "\n-          -         -\n",
	} {
		if got := rendered(t, format, rows...); got != want {
			t.Errorf("%s:\n%s\nwant\n%s", format, got, want)
		}
	}
	if got := rendered(t, "json"); got != "[\n]\n" {
		t.Errorf("no rows gave %q", got)
	}
}

func TestNamesCannotBeFormulas(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+A1": "'+A1", "-2+3": "'-2+3", "@x": "'@x", "\t\r=x": "'\t\r=x", "-inf": "'-inf",
		"-1": "-1", "+1.5e3": "+1.5e3", "a=b": "a=b", "": "",
	} {
		if got := inert(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}
