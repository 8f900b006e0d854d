package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime/debug"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"sb/lib/audit"
	"sb/lib/catalog"
	"sb/lib/cli/batch"
	"sb/lib/cli/text"
	"sb/lib/index/shape"
	"sb/lib/policy/identity"
	"sb/lib/query"
	"sb/lib/search/embed"
	"sb/lib/serve/envelope"
	"sb/lib/source"
	"sb/lib/store"
)

// Config is what a [Service] works with. All of it stays the caller's to close.
type Config struct {
	Store *store.Store
	// Log takes a row for each call. It is the store's own if nil.
	Log    *audit.Log
	Policy store.PolicyOptions

	// SignInRequired refuses a call whose context has no [identity.Identity]. Without it, such a
	// call has the built-in role of stdio.
	SignInRequired bool

	// Source returns the database. It is called each time that one is needed.
	Source func() (*source.DB, error)
	// ExpectedDatabase, if set, is the one that Source expects in place of the one that was indexed.
	ExpectedDatabase catalog.DatabaseID
	// Timeout limits each metric's query, and MaxRows its rows. 0 is no limit.
	Timeout time.Duration
	MaxRows int
	// MaxCost is as in [query.Compiler].
	MaxCost time.Duration

	// LinkPrefix, if set, returns what stands before the secret in a link to an answer. It is called
	// each time that one is needed. If it returns "", the answer has no link.
	LinkPrefix func() string

	// Encoder returns the model for searching, or nil if there is none.
	Encoder func() (*embed.Encoder, error)
	// Indexing, if set, is the progress of an index that runs meanwhile.
	Indexing *Indexing
	// Logf tells the operator what an agent is not told.
	Logf func(format string, a ...any)
}

// Indexing holds calls back, for a while, until what they need is stored. Each
// channel is closed when its stage has ended, or is no longer worth a wait.
type Indexing struct{ Catalog, Vectors <-chan struct{} }

// A Service answers calls. It is safe for concurrent use. Each of its methods acts for the caller
// in its context: see [identity.NewContext].
type Service struct {
	Config

	// refreshes check whether the state is still current. Only they touch it.
	refreshes batch.Queue[struct{}, *state]
	state     *state
}

// New returns a service that has not yet read the store.
func New(cfg Config) *Service {
	cfg.Log = cmp.Or(cfg.Log, cfg.Store.Log())
	return &Service{Config: cfg}
}

// A Request is one call of a tool.
type Request struct {
	Tool      string
	Arguments []byte
	// Caller says who asks, as far as they have said.
	Caller string
}

// A Reply is an encoded envelope.
type Reply struct {
	JSON   []byte
	Status envelope.Status
	Kind   envelope.Kind // of the error, if any
}

// A call is a request in progress.
type call struct {
	ctx     context.Context
	service *Service
	// These are set once load has succeeded. The compiler is the state's, with the caller's claims.
	*state
	*query.Compiler

	began   time.Time
	entry   audit.Entry
	caveats caveats
	// encoded is set by a tool that has encoded its answer itself.
	encoded []byte
}

// Lookup returns the tool of that name, or nil.
func Lookup(name string) *Tool {
	if i := slices.IndexFunc(All, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return &All[i]
	}
	return nil
}

// Call answers a request. Its row in the audit log is durable before Call
// returns; if there can be no row, the reply holds no data.
func (s *Service) Call(ctx context.Context, req Request) Reply {
	c := s.begin(ctx, req.Tool, req.Caller)
	env, encoded := c.answer(req)
	if err := c.finish(env); err != nil {
		env = envelope.FromError(err)
		return Reply{env.JSON(), env.Status, envelope.AuditUnavailable}
	}
	return Reply{encoded, env.Status, c.entry.ErrorKind}
}

func (s *Service) begin(ctx context.Context, tool, caller string) *call {
	entry := audit.Entry{Tool: cmp.Or(shape.Scrub(text.Clip(tool, 80)), "(none)"), Caller: caller}
	switch id := identity.FromContext(ctx); {
	case id != nil && id.Subject != "":
		entry.Person = id.Person()
	case id != nil: // the operator, who tries a role
		entry.Person = audit.LocalUser()
	case !s.SignInRequired:
		entry.Person, entry.Role = audit.LocalUser(), localRole
	}
	return &call{ctx: ctx, service: s, began: time.Now(), entry: entry}
}

// finish writes the call's row. After an error, no data may leave.
func (c *call) finish(env envelope.Envelope) error {
	e := &c.entry
	e.Status, e.Duration = env.Status, time.Since(c.began)
	if fault := env.Error; fault != nil {
		e.ErrorKind, e.Categories, e.Anchor = fault.Kind, e.Categories|fault.Categories, cmp.Or(fault.Anchor.Value, e.Anchor)
		if fault.Column != (catalog.ColumnID{}) {
			e.Columns = []catalog.ColumnID{fault.Column}
		}
	}
	if e.PolicyHash == "" { // the call ended before it needed the store
		if st, err := c.service.current(c.ctx); err == nil {
			st.stamp(e)
		}
	}
	if id := identity.FromContext(c.ctx); id != nil && e.Role == "" {
		if role, err := c.service.Role(c.ctx, id); err == nil {
			e.Role = role.Name
		}
	}
	if err := c.service.Log.Append(c.ctx, *e); err != nil {
		c.service.Logf("cannot write the audit log: %v", err)
		return envelope.Errorf(envelope.AuditUnavailable,
			"The call could not be written to the audit log, so it has no answer. The operator can find the cause in the server's log.")
	}
	return nil
}

// ErrMalformed is the fault of a call that the protocol turns away.
var ErrMalformed = invalid("The call is malformed.")

// Reject records a call that was turned away before it reached a tool.
func (s *Service) Reject(ctx context.Context, tool, caller string, fault *envelope.Error) {
	// finish tells the operator of a failure, and the caller gets no data anyway.
	_ = s.begin(ctx, tool, caller).finish(envelope.FromError(fault))
}

// answer runs the tool, and makes sure that what comes out is an envelope that fits.
func (c *call) answer(req Request) (env envelope.Envelope, encoded []byte) {
	fail := func(err error) {
		if _, ours := errors.AsType[*envelope.Error](err); !ours {
			c.service.Logf("%s: %v", c.entry.Tool, err)
		}
		env = envelope.FromError(err)
		encoded = env.JSON()
		if len(encoded) > envelope.MaxBytes { // by the call that it suggests
			env.Error.Message = text.Clip(env.Error.Message, 4000)
			env.Error = env.Error.Try("list_metrics", envelope.NoArgs{})
			encoded = env.JSON()
		}
	}
	defer func() {
		if p := recover(); p != nil {
			fail(fmt.Errorf("panic: %v\n%s", p, debug.Stack()))
		}
	}()

	tool := Lookup(req.Tool)
	if tool == nil {
		fail(unknownTool(req.Tool, c.service.Offer(c.ctx).Tools))
		return env, encoded
	}
	env, err := tool.handle(c, req.Arguments)
	if err != nil {
		fail(err)
		return env, encoded
	}
	if encoded = c.encoded; encoded == nil {
		env.Notes = append(env.Notes, c.caveats.notes(env.Data)...)
		encoded = env.JSON()
	}
	if len(encoded) > envelope.MaxBytes {
		fail(invalid("The answer would be over %d KB. Ask for less.", envelope.MaxBytes/1000))
	}
	return env, encoded
}

func unknownTool(name string, offered []Tool) error {
	names := make([]string, len(offered))
	for i, t := range offered {
		names[i] = t.Name
	}
	return envelope.Errorf(envelope.UnknownName, "There is no tool %.80q.", name).
		Near(text.Nearest(name, names, 3)...).Try("list_metrics", envelope.NoArgs{})
}

// record puts the arguments in the audit row, without anything that has the
// shape of personal data: an agent may repeat in a search what a user told it.
func (c *call) record(arguments any) {
	c.entry.Arguments = jsonScalar.ReplaceAllStringFunc(string(envelope.Marshal(arguments)), func(raw string) string {
		value := gjson.Parse(raw).String() // an escape could hide where a shape begins
		if scrubbed := shape.Scrub(value); scrubbed != value {
			return string(envelope.Marshal(scrubbed))
		}
		return raw
	})
}

var jsonScalar = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*`)
