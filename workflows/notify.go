package workflows

import (
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// notify tells the sweep's webhook, if it has one. A failure to do so is only a note.
func notify(ctx workflow.Context, in protocol.Notification) (note string) {
	if in.Webhook == "" {
		return ""
	}
	const attempts = 8
	err := control(ctx, protocol.Notify, in.Webhook, attempts, in).Get(ctx, nil)
	if err == nil {
		return ""
	}
	message, _ := cause(err)
	return fmt.Sprintf("the webhook %s was not told: %s", in.Webhook, message)
}

func (s *sweep) notify(ctx workflow.Context, outcome protocol.Outcome) (note string) {
	if s.Request > 0 { // the run itself has ended before
		return ""
	}
	in := protocol.Notification{Run: s.Run, Webhook: s.Webhook, Outcome: outcome}
	for _, leader := range outcome.Leaders {
		in.Leaders = append(in.Leaders, leader.Describe(s.Metric))
	}
	return notify(ctx, in)
}
