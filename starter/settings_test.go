package starter_test

import (
	"net"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestWhichStoreIsOpened(t *testing.T) {
	for _, c := range []struct{ name, homeVariable, storeVariable, flags, want string }{
		{name: "by default", want: ".pcsweep/store"},
		{name: "in the variable's home", homeVariable: "h", want: "h/store"},
		{name: "the home's flag beats its variable", homeVariable: "h", flags: "--home f", want: "f/store"},
		{name: "the store's variable beats any home", storeVariable: "s", flags: "--home f", want: "s"},
		{name: "the store's flag beats its variable", storeVariable: "s", flags: "--store f", want: "f"},
	} {
		t.Run(c.name, func(t *testing.T) {
			enterEmptyFolder(t)
			t.Setenv("PCSWEEP_HOME", c.homeVariable)
			t.Setenv("PCSWEEP_STORE", c.storeVariable)
			got := decode[struct{ Store string }](run(t, "store --json "+c.flags)).Store
			if want := Must(filepath.Abs(c.want))(t); got != want {
				t.Errorf("it opened %s, want %s", got, want)
			}
		})
	}
}

func TestWhichProjectIsListed(t *testing.T) {
	enterEmptyFolder(t)
	copyStore(t)
	run(t, "list").exits(0).prints("small")
	t.Setenv("PCSWEEP_PROJECT", "lab")
	run(t, "list").exits(0).says("The project lab has no sweeps")
	run(t, "list --project default").exits(0).prints("small")
}

// refusingCluster returns the address of a server that refuses every call, and gives a reason.
func refusingCluster(t *testing.T, reason string) string {
	listener := Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(any, grpc.ServerStream) error {
		return status.Error(codes.PermissionDenied, reason)
	}))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

func TestWhichClusterIsDialled(t *testing.T) {
	enterEmptyFolder(t)
	first := refusingCluster(t, "the first refuses")
	second := refusingCluster(t, "the second refuses")
	t.Setenv("TEMPORAL_ADDRESS", first)
	run(t, "worker --store s").exits(1).says("cannot reach Temporal at " + first).says("the first refuses")
	run(t, "worker --store s --temporal "+second).exits(1).says("the second refuses")
}

func TestAFaultOfTheSetUpHasAWayOut(t *testing.T) {
	enterEmptyFolder(t)
	write(t, "s.yaml", toy)
	refusing := refusingCluster(t, "no entry")
	_, takenPort, _ := strings.Cut(refusing, ":")
	released := Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	Check(t, released.Close())
	t.Setenv("AWS_ENDPOINT_URL", "http://"+released.Addr().String())
	t.Setenv("AWS_ACCESS_KEY_ID", "key")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	for line, wayOut := range map[string]string{
		"ui --port " + takenPort:         "choose another port",
		"workers --temporal " + refusing: "check that --temporal",
		"list --store s3://sweeps":       "check AWS_ENDPOINT_URL",
		"run s.yaml --home s.yaml":       "name another with --home or --store",
	} {
		run(t, line).exits(1).says(wayOut)
	}
}

func TestAClusterRulesOutLocalDefaults(t *testing.T) {
	enterEmptyFolder(t)
	t.Setenv("TEMPORAL_ADDRESS", refusingCluster(t, "no call is expected"))
	run(t, "list").exits(2).says("give --store or PCSWEEP_STORE")
	run(t, "up --store s").exits(2).says("unset TEMPORAL_ADDRESS")
}

// The name of the spoilt file shows where pcsweep looked. This entry has no address, so nothing can be downloaded.
func TestWhichDataFolderIsRead(t *testing.T) {
	enterEmptyFolder(t)
	write(t, "variable/cifar10-part-train.bin", "spoilt")
	write(t, "flag/cifar10-part-train.bin", "spoilt")
	t.Setenv("PCSWEEP_DATA_DIR", "variable")
	run(t, "data fetch cifar10-part").exits(2).says(filepath.Join("variable", "cifar10-part-train.bin"))
	run(t, "data fetch cifar10-part --data-dir flag").exits(2).says(filepath.Join("flag", "cifar10-part-train.bin"))
}
