package starter

import (
	"context"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

var searchAttributes = map[string]enumspb.IndexedValueType{
	protocol.ProjectAttribute: enumspb.INDEXED_VALUE_TYPE_KEYWORD,
	protocol.SweepAttribute:   enumspb.INDEXED_VALUE_TYPE_KEYWORD,
	protocol.DatasetAttribute: enumspb.INDEXED_VALUE_TYPE_KEYWORD_LIST,
}

// searchable registers the search attributes if need be, and says whether they can be used.
func (a *app) searchable(ctx context.Context, c *connection) bool {
	if c.local != nil {
		return true
	}
	// A query shows that they exist even to someone who may not administer the cluster.
	usable := func() error {
		_, err := c.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{
			Query: protocol.ProjectAttribute + " = 'x' AND " + protocol.SweepAttribute + " = 'x' AND " + protocol.DatasetAttribute + " = 'x'",
		})
		return err
	}
	err := usable()
	if err == nil {
		return true
	}
	_, err = c.OperatorService().AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{Namespace: c.namespace, SearchAttributes: searchAttributes})
	if err == nil {
		// The cluster's caches take a while to learn of them.
		for deadline := time.Now().Add(queryTimeout); time.Now().Before(deadline); time.Sleep(pollInterval / 5) {
			err = usable()
			if err == nil {
				return true
			}
		}
	}
	a.console.Printf("The Temporal UI cannot filter this run by sweep or data set, since its search attributes are not registered: %v", err)
	return false
}
