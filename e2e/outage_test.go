//go:build linux && !noserver

package e2e

import (
	"syscall"
	"testing"
	"time"
)

// The three ways of being away run side by side, since each is mostly a wait.
func TestProgramsOutliveAnAbsenceOfTemporal(t *testing.T) {
	t.Parallel()
	type scene struct {
		name            string
		leave, comeBack func()
		diary           diary
		run             *process
	}
	var scenes []scene
	for _, name := range []string{"stalled", "killed", "cut off"} {
		tm := newTeam(t)
		network := newGate(t, tm.server.Address)
		for _, worker := range []string{"first", "second"} {
			tm.with("TEMPORAL_ADDRESS="+network.address).worker(worker, "--allow-commands", "--slots", "2")
		}
		s := scene{name: name, diary: newDiary(t)}
		switch name {
		case "stalled":
			s.leave = func() { tm.server.Signal(syscall.SIGSTOP) }
			s.comeBack = func() { tm.server.Signal(syscall.SIGCONT) }
		case "killed":
			s.leave = tm.server.Kill
			s.comeBack = tm.server.Start
		default:
			s.leave = network.cut
			s.comeBack = func() { network.restore(t) }
		}
		s.diary.hold()
		s.run = tm.start("run", s.diary.sweep(tm.user, "s", 3, 0, "")) // a slot stays free, for a retry to take
		s.diary.awaitStarts(3)
		scenes = append(scenes, s)
	}
	for _, absence := range []time.Duration{3 * time.Second, time.Minute} {
		for _, s := range scenes {
			s.leave()
		}
		time.Sleep(absence)
		for _, s := range scenes {
			s.comeBack()
		}
		time.Sleep(min(absence, 30*time.Second)) // in which a retry would start
	}
	for _, s := range scenes {
		s.diary.release()
	}
	for _, s := range scenes {
		s.run.exits(0).says("3 computed")
		if starts := s.diary.starts(); len(starts) != 3 {
			t.Errorf("%s: three programs started %d times", s.name, len(starts))
		}
	}
}

func TestAKilledWorkersTrialGoesElsewhere(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	tm.with().worker("control", "--pool", "control")
	doomed := tm.with().worker("doomed", "--pool", "cpu", "--allow-commands")
	d := newDiary(t)
	d.hold()
	run := tm.start("run", d.sweep(tm.user, "s", 1, 0, ""))
	d.awaitStarts(1)
	tm.with().worker("heir", "--pool", "cpu", "--allow-commands")
	doomed.signal(syscall.SIGKILL)
	d.awaitStarts(2)
	d.release()
	run.exits(0).says("1 computed")
	tm.awaitWorker("doomed", "lost", "")
}
