package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"sb/lib/audit"
	"sb/lib/catalog"
	"sb/lib/policy/identity"
	"sb/lib/query"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
	"sb/lib/serve/viewlink"
)

// ViewTool is what the audit log calls a viewing. It is no tool of the agent's.
const ViewTool = "view"

// maxLinkedBytes bounds the arguments of a call that gets a link, since the log keeps them whole.
const maxLinkedBytes = 64 << 10

// newLink returns a link to the call's answer, or "", and seals the call in its audit row.
func (c *call) newLink(req request.Call) string {
	if c.service.LinkPrefix == nil {
		return ""
	}
	arguments := envelope.Marshal(req)
	if len(arguments) > maxLinkedBytes {
		return ""
	}
	prefix := c.service.LinkPrefix()
	if prefix == "" {
		return ""
	}
	secret := viewlink.New()
	c.entry.LinkID, c.entry.SealedCall = secret.ID(), secret.Seal(req.Tool(), slices.Concat(arguments, []byte("\n"), c.tenant()))
	return prefix + string(secret)
}

// tenant names the rows that the caller is kept to. It is empty for one who may see all.
func (c *call) tenant() []byte {
	role, id := c.state.view.Definitions.Policy.Role(c.entry.Role), identity.FromContext(c.ctx)
	if id == nil || role == nil || len(role.Rows) == 0 {
		return nil
	}
	values := map[string][]string{}
	for _, rule := range role.Rows {
		values[rule.Column.String()] = slices.Sorted(slices.Values(id.Claim(rule.Claim)))
	}
	return envelope.Marshal(values)
}

// offerView adds a link to a refusal by the policy, if the person may see the answer. That is told
// by compiling alone, so the link says nothing of the data. Any other error is returned as it is.
func (c *call) offerView(req request.Call, err error) error {
	refusal, ok := errors.AsType[*envelope.Error](err)
	if !ok || refusal.Kind != envelope.PIIBlocked || refusal.Categories&c.Guard.Block != 0 {
		return err
	}
	anyone := c.ForPerson(0)
	anyone.Guard = c.Guard.ForAnyPerson()
	if fault := anyone.Fault(req); fault != nil {
		refusal.Message += " The user could be given a link to the answer, but the call also has a mistake: " + fault.Message
		return refusal
	}
	refusal.Recovery.View = c.newLink(req)
	switch {
	case refusal.Recovery.View == "":
	case c.Guard.HasRole() && c.ForPerson(0).Fault(req) != nil:
		refusal.Message += " The user's role may not see this answer either. They can pass the link in recovery.view to someone whose role may."
	default:
		refusal.Message += " The user may see this answer: give them the link in recovery.view."
	}
	return refusal
}

// A Viewing is a person's request for the answer behind a link. Whoever passes it to
// [Service.View] vouches that the answer goes to that person, and not to an agent.
type Viewing struct {
	Link viewlink.Secret
	// Caller says by what means they look.
	Caller  string
	MaxRows int
	// AllRows sets aside the call's own limit and offset.
	AllRows bool
}

// An Answer is what a person is shown.
type Answer struct {
	*query.Sheet
	Database string    `json:"database"`
	AskedAt  time.Time `json:"asked_at"`
	// Private is set if the agent was refused this answer.
	Private bool `json:"private"`
}

// ErrNoSuchLink is the error for a link that the log does not have, or not any longer.
var ErrNoSuchLink = errors.New("no such link")

// CheckLink returns [ErrNoSuchLink] unless a link can be opened.
func (s *Service) CheckLink(ctx context.Context, link viewlink.Secret) error {
	_, err := s.findLink(ctx, link)
	return err
}

func (s *Service) findLink(ctx context.Context, link viewlink.Secret) (audit.Row, error) {
	row, err := s.Log.FindLink(ctx, link.ID(), time.Now().Add(-viewlink.Lifetime))
	if errors.Is(err, audit.ErrNoRow) {
		return row, ErrNoSuchLink
	}
	return row, err
}

// View runs the call behind a link, under the policy that holds now for the viewer. Its row in the
// audit log is durable before View returns. An error is [ErrNoSuchLink] or an [*envelope.Error].
func (s *Service) View(ctx context.Context, v Viewing) (*Answer, error) {
	c := s.begin(ctx, ViewTool, v.Caller)
	c.entry.LinkID = v.Link.ID()
	answer, err := c.view(v)
	_, explained := errors.AsType[*envelope.Error](err)
	env := envelope.FromError(err)
	switch {
	case err == nil:
		env = envelope.Envelope{Status: answer.Status}
	case errors.Is(err, ErrNoSuchLink):
		env.Error.Kind = envelope.UnknownName
	case !explained:
		s.Logf("%s: %v", ViewTool, err)
		err = env.Error
	}
	if err := c.finish(env); err != nil {
		return nil, err
	}
	return answer, err
}

func (c *call) view(v Viewing) (_ *Answer, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	if err := c.load(); err != nil {
		return nil, err
	}
	asked, err := c.service.findLink(c.ctx, v.Link)
	if err != nil {
		return nil, err
	}
	req, err := c.unseal(v.Link, asked)
	if err != nil {
		return nil, err
	}
	if v.AllRows {
		req = query.AllRows(req)
	}
	c.record(c.Mask(req)) // by the agent's policy, as in every other row
	compiled, err := c.ForPerson(v.MaxRows).Compile(req)
	if err != nil {
		return nil, c.withholdQuestion(asked, err)
	}
	p := c.newPrepared(req, compiled)
	run, err := c.run(p) // and no such run is kept
	if err != nil {
		return nil, c.explain(compiled, err)
	}
	out := c.outcomeOf(run)
	c.addNearValues(p, &out) // the agent may have had to guess how a value is spelled
	answer := &Answer{Sheet: compiled.Sheet(out), Database: c.entry.Source, Private: asked.Status == envelope.Refused}
	answer.Notes = append(answer.Notes, c.caveats.notes(answer.Rows)...)
	answer.AskedAt = asked.Time()
	c.entry.Rows = new(len(answer.Rows))
	return answer, nil
}

// withholdQuestion keeps the words of a question from a person who did not ask it, and may not see its answer.
func (c *call) withholdQuestion(asked audit.Row, err error) error {
	if identity.FromContext(c.ctx) == nil || asked.Person.Value == c.entry.Person && asked.Role.Value == c.entry.Role {
		return err
	}
	return envelope.Errorf(envelope.PolicyBlocked, "It was asked by someone else, or in another role, and cannot be answered in yours.")
}

// unseal returns the call behind a link. For a tenant, only that tenant's links exist.
func (c *call) unseal(link viewlink.Secret, asked audit.Row) (request.Call, error) {
	sealed, err := link.Open(asked.Tool, asked.SealedCall)
	arguments, askedBy, _ := bytes.Cut(sealed, []byte("\n"))
	switch tenant := c.tenant(); {
	case err != nil:
		return nil, fmt.Errorf("row %d of the audit log has been changed: %w", asked.ID, err)
	case tenant != nil && !bytes.Equal(tenant, askedBy):
		return nil, ErrNoSuchLink
	case !catalog.ParseDatabaseID(c.entry.Source).Matches(catalog.ParseDatabaseID(asked.Source)):
		return nil, envelope.Errorf(envelope.SchemaDrift, "The question was put to the database %s, and this is %s.", asked.Source, c.entry.Source)
	case asked.Tool == request.Query{}.Tool():
		return query.Parse[request.Query](arguments)
	}
	return query.Parse[request.GetMetric](arguments)
}
