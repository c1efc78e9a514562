package activities

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/pcsweep/pcsweep/internal/executor"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

const webhookTimeout = 10 * time.Second

// message is what a webhook is sent. Slack shows its text, and passes over the rest.
type message struct {
	Text    string          `json:"text"`
	Project string          `json:"project"`
	Name    string          `json:"name"`
	Run     string          `json:"run,omitempty"`
	Status  protocol.Status `json:"status"`
	Trials  protocol.Counts `json:"trials"`
	Error   string          `json:"error,omitempty"`
	Report  string          `json:"report,omitempty"`
}

// notify tells a webhook how a run has ended. Its errors never show the address, which is a secret.
func (j *job) notify(ctx context.Context, in protocol.Notification) (struct{}, error) {
	variable := sweep.WebhookVariable(in.Webhook)
	address := os.Getenv(variable)
	if address == "" {
		return struct{}{}, executor.Refuse("%s is not set", variable)
	}
	o := in.Outcome
	body, err := json.Marshal(message{
		Text: describeEnd(in), Project: in.Run.Project, Name: in.Run.Name, Run: in.Run.ID, Status: o.Status, Trials: o.Trials, Error: o.Error, Report: o.Report,
	})
	if err != nil {
		return struct{}{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, webhookTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return struct{}{}, executor.Refuse("%s is no address", variable)
	}
	request.Header.Set("Content-Type", "application/json")
	// A redirect would turn the POST into a GET, which could pass for a success.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		return struct{}{}, fmt.Errorf("posting to %s: %w", variable, withAddress.Err)
	} else if err != nil {
		return struct{}{}, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return struct{}{}, fmt.Errorf("%s answered %s", variable, response.Status)
	}
	return struct{}{}, nil
}

// Slack reads links and mentions between angle brackets.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func describeEnd(in protocol.Notification) string {
	o := in.Outcome
	lines := []string{fmt.Sprintf("pcsweep: %s/%s %s", in.Run.Project, in.Run.Name, o.Status)}
	if t := o.Trials; t.Total > 0 {
		lines[0] += fmt.Sprintf(" with %d of %d trials: %d computed, %d reused, %d failed", t.Finished(), t.Total, t.Computed, t.Reused, t.Failed)
	}
	if o.Error != "" {
		lines = append(lines, o.Error)
	}
	lines = append(lines, in.Leaders...)
	if o.Report != "" {
		lines = append(lines, "Report: "+o.Report)
	}
	return slackEscaper.Replace(strings.Join(lines, "\n"))
}
