package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/remotecommand"
	utilexec "k8s.io/utils/exec"
)

// What every container runs, for attach: it repeats its input until the line "exit".
var mainProcess = []string{"sh", "-c", `while read -r line && [ "$line" != exit ]; do echo "$CONTAINER: $line"; done`}

// As in containerd, a forwarded connection has this long to finish once one direction has ended.
const forwardGrace = time.Second

type runtime struct{}

// There is no real terminal: with one, the outputs are merged and each new size is printed.
func (runtime) ExecInContainer(_ context.Context, _ string, _ types.UID, container string, command []string,
	stdin io.Reader, stdout, stderr io.WriteCloser, tty bool, sizes <-chan remotecommand.TerminalSize, _ time.Duration) error {
	process := exec.Command(command[0], command[1:]...)
	process.Env = append(os.Environ(), "CONTAINER="+container)
	if tty {
		stderr = stdout
		go printSizes(stdout, sizes)
	}
	process.Stdout, process.Stderr = stdout, stderr
	if stdin != nil {
		// Through a pipe of our own, or Run would wait for input that the command no longer wants.
		input := must(process.StdinPipe())
		go func() {
			defer input.Close()
			_, _ = io.Copy(input, stdin)
		}()
	}
	err := process.Run()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) && exit.Exited() {
		return utilexec.CodeExitError{Err: err, Code: exit.ExitCode()}
	}
	return err
}

func printSizes(output io.Writer, sizes <-chan remotecommand.TerminalSize) {
	for size := range sizes {
		fmt.Fprintf(output, "resized to %dx%d\n", size.Width, size.Height)
	}
}

func (r runtime) AttachContainer(ctx context.Context, pod string, uid types.UID, container string,
	stdin io.Reader, stdout, stderr io.WriteCloser, tty bool, sizes <-chan remotecommand.TerminalSize) error {
	return r.ExecInContainer(ctx, pod, uid, container, mainProcess, stdin, stdout, stderr, tty, sizes, 0)
}

func (runtime) PortForward(_ context.Context, _ string, _ types.UID, port int32, stream io.ReadWriteCloser) error {
	connection, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return err
	}
	defer connection.Close()
	ended := make(chan error, 2)
	relay := func(to io.Writer, from io.Reader) {
		_, err := io.Copy(to, from)
		ended <- err
	}
	go relay(connection, stream)
	go relay(stream, connection)
	err = <-ended
	select {
	case <-ended:
	case <-time.After(forwardGrace):
	}
	return err
}
