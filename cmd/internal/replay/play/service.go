package play

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"shipgrade/cmd/internal/replay/service"
)

// portRelease is how long the service of the Play before may take to let go of the target's port.
const portRelease = 2 * time.Second

// startService starts the service afresh. It fails if something else answers at the target, as that would be graded in its place.
func (r *playRun) startService(ctx context.Context) (_ context.Context, err error) {
	for deadline := time.Now().Add(portRelease); r.target.isUp(ctx); {
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("%s takes connections before the service's command was started. Stop what listens there; "+
				"the command must keep the service in the foreground", r.target.origin)
		}
		if err := sleep(ctx, pollEvery); err != nil {
			return nil, err
		}
	}
	command := exec.Command(r.options.Command[0], r.options.Command[1:]...)
	command.Env = r.options.Env
	if r.mocks != nil && r.proxied {
		command.Env = slices.Concat(command.Env, []string{"HTTP_PROXY=" + r.mocks.ProxyURL(), "http_proxy=" + r.mocks.ProxyURL()})
	}
	ctx, r.service, err = service.Start(ctx, command, r.options.Output)
	return ctx, err
}

func (t *target) isUp(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	return t.ready(ctx, "") == nil
}

// serviceFailure says how the service's command failed, if there is one and it has.
func (r *playRun) serviceFailure() error {
	if r.service == nil || r.service.Failure() == nil {
		return nil
	}
	return fmt.Errorf("the service's command ended with %w", r.service.Failure())
}

// stopService takes the error of the stages, and returns it. A service that died while its calls were graded gets a notice.
func (r *playRun) stopService(err error) error {
	// A service may wait for its open connections.
	r.target.client.closeIdle()
	failure := r.serviceFailure()
	r.service.Stop()
	if err != nil || failure == nil {
		return err
	}
	return r.notice("During the replay, " + failure.Error() + ".")
}
