package process

import (
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// members is a job object, which Windows ends when its last handle closes.
type members struct {
	mu  sync.Mutex
	job windows.Handle
}

func start(cmd *exec.Cmd, _ string) (*members, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	m := &members{job: job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	cmd.SysProcAttr = (&syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP})
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		if err = m.add(cmd.Process.Pid); err != nil {
			_, _ = cmd.Process.Kill(), cmd.Wait()
		}
	}
	if err != nil {
		m.release()
		return nil, err
	}
	return m, nil
}

func (m *members) add(id int) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(id))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(process)
	return windows.AssignProcessToJobObject(m.job, process)
}

func (m *members) terminate() { m.kill() }

func (m *members) kill() {
	m.mu.Lock()
	defer m.mu.Unlock()
	_ = windows.TerminateJobObject(m.job, 1) // which fails once the job is released
}

func (m *members) release() {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, m.job = windows.CloseHandle(m.job), 0
}
