//go:build linux && !noserver

package e2e

import (
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// node stands in for a kubelet. It starts each container's own arguments and
// environment as an unprivileged process. In them it replaces only what a
// cluster would provide: loopback for 0.0.0.0 and for each Service's name, a
// free port for each container's, a folder for each volume, and the stand-in for a GPU.
type node struct {
	t         *testing.T
	root      string
	objects   []object
	secret    map[string]string
	addresses map[string]string // by NAME:PORT
}

func runPods(t *testing.T, objects []object, secret map[string]string) {
	secret["PCSWEEP_UI_TOKEN"] = "chosen"
	n := &node{t: t, root: Must(os.MkdirTemp("", "pods"))(t), objects: objects, secret: secret, addresses: map[string]string{}} //nolint:usetesting // other users must reach it
	t.Cleanup(func() { _ = os.RemoveAll(n.root) })
	Check(t, os.Chmod(n.root, 0o755))
	for name, path := range map[string]string{"pcsweep": Must(os.Executable())(t), "minio": Program(t, "minio"), "temporal": Program(t, "temporal")} {
		Check(t, os.WriteFile(filepath.Join(n.root, name), Must(os.ReadFile(path))(t), 0o755))
	}
	for _, o := range objects {
		for _, c := range o.Spec.Template.Spec.Containers {
			for _, port := range c.Ports {
				n.addresses[fmt.Sprint(o.Metadata.Name, ":", port.ContainerPort)] = FreeAddress(t)
			}
		}
	}
	// The workers come first, and must wait for the servers.
	for _, servers := range []bool{false, true} {
		for _, o := range objects {
			if o.Kind == "Deployment" && (o.Spec.Template.Spec.Containers[0].Image != "pcsweep") == servers {
				n.start(o)
			}
		}
	}
	for _, o := range objects {
		if o.Kind == "Deployment" {
			n.awaitProbes(o)
		}
	}
	n.start(objects[slices.IndexFunc(objects, func(o object) bool { return o.Kind == "Job" })]).exits(0).says("36 computed").says("Report: s3://")
	link := servedLink{base: "http://" + n.addresses["pcsweep-ui:8234"], token: secret["PCSWEEP_UI_TOKEN"]}
	if sweeps := ask[[]state](t, link, "sweeps"); len(sweeps) != 1 || sweeps[0].Trials.Computed != 36 {
		t.Errorf("the dashboard lists %+v", sweeps)
	}
}

func (n *node) dataOf(configMap string) map[string]string {
	return n.objects[slices.IndexFunc(n.objects, func(o object) bool { return o.Kind == "ConfigMap" && o.Metadata.Name == configMap })].Data
}

func (n *node) environment(c corev1.Container) map[string]string {
	env := map[string]string{}
	for _, from := range c.EnvFrom {
		if from.SecretRef != nil {
			maps.Copy(env, n.secret)
		} else {
			maps.Copy(env, n.dataOf(from.ConfigMapRef.Name))
		}
	}
	for _, variable := range c.Env {
		if env[variable.Name] = variable.Value; variable.ValueFrom != nil {
			env[variable.Name] = n.secret[variable.ValueFrom.SecretKeyRef.Key]
		}
	}
	return env
}

func (n *node) start(o object) *process {
	pod := o.Spec.Template.Spec
	c, pairs := pod.Containers[0], []string{"0.0.0.0", "127.0.0.1", "/usr/local/nvidia/lib64", n.root}
	if _, wantsGPU := c.Resources.Limits["nvidia.com/gpu"]; wantsGPU {
		driver := Must(os.ReadFile(filepath.Join(StandInFolder(n.t), "libcuda.so.1")))(n.t)
		Check(n.t, os.WriteFile(filepath.Join(n.root, "libcuda.so.1"), driver, 0o755))
	}
	for _, port := range c.Ports {
		_, free, _ := net.SplitHostPort(n.addresses[fmt.Sprint(o.Metadata.Name, ":", port.ContainerPort)])
		pairs = append(pairs, fmt.Sprint(port.ContainerPort), free)
	}
	for _, service := range n.objects {
		for _, port := range service.Spec.Ports {
			name := fmt.Sprint(service.Metadata.Name, ":", port.Port)
			pairs = append(pairs, name, n.addresses[name])
		}
	}
	for _, mount := range c.VolumeMounts {
		dir := filepath.Join(n.root, o.Metadata.Name+"-"+mount.Name)
		Check(n.t, os.Mkdir(dir, 0o755))
		if volume := pod.Volumes[slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]; volume.ConfigMap != nil {
			for name, content := range n.dataOf(volume.ConfigMap.Name) {
				Check(n.t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
			}
		} else {
			Check(n.t, os.Chmod(dir, 0o777))
		}
		pairs = append(pairs, mount.MountPath+"/", dir+"/")
	}
	local := func(text string) string {
		return strings.TrimSuffix(strings.NewReplacer(pairs...).Replace(text+"/"), "/")
	}

	words := slices.Concat(c.Command, c.Args)
	if c.Command == nil {
		words = slices.Insert(words, 0, c.Image) // the image's entry point
	}
	cmd := exec.CommandContext(n.t.Context(), "/usr/bin/env")
	for _, word := range words {
		cmd.Args = append(cmd.Args, local(word))
	}
	cmd.Dir, cmd.Env = "/", []string{"PATH=" + n.root + ":/usr/bin:/bin", asProgram + "=1"}
	for name, value := range n.environment(c) {
		cmd.Env = append(cmd.Env, name+"="+local(value))
	}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(*pod.SecurityContext.RunAsUser), Gid: uint32(*pod.SecurityContext.RunAsGroup)}}
	}
	p := (&user{t: n.t}).launch(cmd)
	n.t.Cleanup(func() {
		if n.t.Failed() {
			n.t.Logf("%v:\n%.1500s", cmd.Args, &p.err)
		}
	})
	return p
}

func (n *node) awaitProbes(o object) {
	c := o.Spec.Template.Spec.Containers[0]
	at := func(port string) string {
		return n.addresses[fmt.Sprint(o.Metadata.Name, ":", c.Ports[slices.IndexFunc(c.Ports, func(p corev1.ContainerPort) bool { return p.Name == port })].ContainerPort)]
	}
	for _, probe := range []*corev1.Probe{c.LivenessProbe, c.ReadinessProbe} {
		Eventually(n.t, o.Metadata.Name+"'s probe", func() error {
			if probe.HTTPGet != nil {
				_, err := fetch(n.t, "http://"+at(probe.HTTPGet.Port.StrVal)+probe.HTTPGet.Path)
				return err
			}
			connection, err := new(net.Dialer).DialContext(n.t.Context(), "tcp", at(probe.TCPSocket.Port.StrVal))
			if err != nil {
				return err
			}
			return connection.Close()
		})
	}
}
