package session

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"fedproxy/connectors"
	"fedproxy/federate"
	"fedproxy/session/settings"
	"fedproxy/sql/bind"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
	"fedproxy/wire"
)

// rowUse says how a query's rows will be sent.
type rowUse struct {
	// whole promises that one step sends them all. Only then are they relayed,
	// since relayed rows hold their source's connection until the last is read.
	whole   bool
	formats wire.Formats
}

// retrying calls attempt, and again once for each of the two failures that
// binding anew can cure. An attempt must have sent nothing when it fails.
func (sc *scope) retrying(attempt func() error) error {
	for refreshed := false; ; {
		err := attempt()
		switch {
		case err == nil:
			return nil
		case errors.Is(err, types.ErrNeedsWide) && !sc.wide:
			sc.wide = true
		case !refreshed && (errors.Is(err, connectors.ErrStaleMetadata) || pgerr.CodeOf(err) == pgerr.UndefinedColumn):
			refreshed = true
			sc.view.Refresh()
		default:
			return err
		}
	}
}

func (s *Session) describeQuery(ctx context.Context, c command) (fields shape, parameters []types.Type, err error) {
	sc := s.newScope(ctx)
	err = sc.retrying(func() error {
		options := sc.bindOptions(c)
		options.Describe = true
		query, inferred, err := bind.Query(ctx, c.statement, c.node, options)
		if err == nil {
			fields, parameters = append(shape{}, query.Fields...), inferred
		}
		return err
	})
	return fields, parameters, err
}

// openQuery runs a query up to its first row.
func (s *Session) openQuery(ctx context.Context, c command, use rowUse) (rows *result, err error) {
	lifetime, cancel := context.WithCancelCause(s.ctx)
	defer func() {
		if rows == nil {
			cancel(nil)
		}
	}()
	query := &execution{scope: s.newScope(lifetime), cancel: cancel}
	defer query.follow(ctx)()
	err = query.retrying(func() error {
		fields, err := query.plan(c)
		if err != nil {
			return err
		}
		source, err := query.run(use, len(fields))
		if err == nil {
			rows = &result{rowSource: source, fields: fields, verb: "SELECT", counted: true}
		}
		return err
	})
	return rows, err
}

// execution is one run of a query. It lasts as long as its portal, which may be many statements.
type execution struct {
	*scope
	cancel    context.CancelCauseFunc
	statement *federate.Statement
}

// plan binds and plans a query.
func (e *execution) plan(c command) (shape, error) {
	query, _, err := bind.Query(e.env.Ctx, c.statement, c.node, e.bindOptions(c))
	if err != nil {
		return nil, err
	}
	fields := append(shape{}, query.Fields...)
	if err := c.promised.check(fields); err != nil {
		return nil, err
	}
	s, values := e.session, e.session.settings.Values()
	options := federate.Options{
		Pushdown:       values.Bool(settings.EnablePushdown),
		DynamicFilters: values.Bool(settings.EnableDynamicFiltering),
		Reuse:          values.Bool(settings.ReuseCommonSubqueries),
		Env:            e.env,
		Snapshots:      s.tx.snapshotsForQuery(values),
	}
	var statement *federate.Statement
	options.BeforeWait = func() { s.unboundOthers(statement) }
	if options.Snapshots != nil {
		// A suspended query may be in the middle of a fetch on the snapshot that this one needs.
		s.unboundOthers(nil)
	}
	executor := federate.Executor{Engine: s.manager.config.Engine, Spool: s.manager.config.Spool, Source: e.view.Source}
	statement, err = executor.Prepare(query.Relation, options)
	e.statement = statement
	return fields, err
}

func (e *execution) run(use rowUse, columns int) (rowSource, error) {
	if use.whole {
		binary := make([]bool, columns)
		for i := range binary {
			binary[i] = use.formats.Binary(i)
		}
		raw, err := e.statement.Relay(e.env.Ctx, binary)
		if err != nil {
			return nil, err
		}
		if raw != nil {
			rows := &relayedRows{query: e, rows: raw}
			return rows, closeOnError(rows.fill(), raw)
		}
	}
	stream, err := e.statement.Run(e.env.Ctx)
	if err != nil {
		return nil, err
	}
	rows := &batchRows{query: e, stream: stream}
	if err := closeOnError(rows.fill(), stream); err != nil {
		return nil, err
	}
	if !use.whole && !rows.ended {
		e.session.mu.Lock()
		defer e.session.mu.Unlock()
		e.session.running[e.statement] = struct{}{}
	}
	return rows, nil
}

func closeOnError(err error, rows io.Closer) error {
	if err != nil {
		_ = rows.Close()
	}
	return err
}

// follow ends the execution if ctx ends before stop is called. e may be nil.
func (e *execution) follow(ctx context.Context) (stop func() bool) {
	if e == nil {
		return func() bool { return false }
	}
	return context.AfterFunc(ctx, func() { e.cancel(context.Cause(ctx)) })
}

// end closes the execution's rows, which have nothing left to report. e may be nil.
func (e *execution) end(rows io.Closer) {
	_ = rows.Close()
	if e != nil {
		e.cancel(nil)
		e.session.mu.Lock()
		defer e.session.mu.Unlock()
		delete(e.session.running, e.statement)
	}
}

// unboundOthers lets the suspended queries run to their end, into the spool,
// which frees the connections that they hold.
func (s *Session) unboundOthers(waiting *federate.Statement) {
	s.mu.Lock()
	running := slices.Collect(maps.Keys(s.running))
	s.mu.Unlock()
	for _, statement := range running {
		if statement != waiting {
			statement.Unbound()
		}
	}
}
