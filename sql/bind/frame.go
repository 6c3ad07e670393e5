package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"fedproxy/sql/functions"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/plan"
	"fedproxy/sql/types"
)

// The bits of WindowDef.FrameOptions. Each bit for the end of a frame is twice the one for its start.
const (
	frameIsWritten          = 0x1
	frameRows               = 0x4
	frameGroups             = 0x8
	frameUnboundedPreceding = 0x20
	frameUnboundedFollowing = 0x80
	frameCurrentRow         = 0x200
	framePreceding          = 0x800
	frameExcludeCurrentRow  = 0x8000
	frameExcludeGroup       = 0x10000
	frameExcludeTies        = 0x20000
)

func (b *binder) frame(w *window, def *pg.WindowDef) (err error) {
	options := def.FrameOptions
	w.hasFrame = options&frameIsWritten != 0
	switch {
	case options&frameRows != 0:
		w.frame.Unit = plan.FrameRows
	case options&frameGroups != 0:
		w.frame.Unit = plan.FrameGroups
	}
	switch {
	case options&frameExcludeCurrentRow != 0:
		w.frame.Exclude = plan.ExcludeCurrentRow
	case options&frameExcludeGroup != 0:
		w.frame.Exclude = plan.ExcludeGroup
	case options&frameExcludeTies != 0:
		w.frame.Exclude = plan.ExcludeTies
	}
	if w.frame.Unit == plan.FrameRange && (def.StartOffset != nil || def.EndOffset != nil) && len(w.order) != 1 {
		return b.errorAt(def.Location, pgerr.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column")
	}
	if w.frame.Unit == plan.FrameGroups && w.order == nil {
		return b.errorAt(def.Location, pgerr.WindowingError, "GROUPS mode requires an ORDER BY clause")
	}
	if w.frame.Start, err = b.frameBound(w, options, def.StartOffset); err != nil {
		return err
	}
	w.frame.End, err = b.frameBound(w, options>>1, def.EndOffset)
	return err
}

func (b *binder) frameBound(w *window, options int32, offset *pg.Node) (bound plan.FrameBound, err error) {
	switch {
	case options&frameUnboundedPreceding != 0:
		return plan.FrameBound{Kind: plan.UnboundedPreceding}, nil
	case options&frameUnboundedFollowing != 0:
		return plan.FrameBound{Kind: plan.UnboundedFollowing}, nil
	case options&frameCurrentRow != 0:
		return plan.FrameBound{Kind: plan.CurrentRow}, nil
	case options&framePreceding != 0:
		bound.Kind = plan.Preceding
	default:
		bound.Kind = plan.Following
	}
	unit := [...]string{plan.FrameRange: "RANGE", plan.FrameRows: "ROWS", plan.FrameGroups: "GROUPS"}[w.frame.Unit]
	o, err := b.rowIndependent(clause{name: "window " + unit}, offset, unit)
	if err != nil {
		return bound, err
	}
	typ := bigint
	if w.frame.Unit == plan.FrameRange {
		if typ, err = b.rangeOffsetType(w.order[0].Expr.ResultType(), o); err != nil {
			return bound, err
		}
	}
	if bound.Offset, err = b.assign(o, typ, unit); err != nil {
		return bound, err
	}
	if plan.IsVolatile(bound.Offset) {
		return bound, b.unsupported(o.at(), "a volatile frame offset")
	}
	return bound, nil
}

// copyFrame returns a frame whose offsets have subqueries of their own.
func copyFrame(f plan.Frame) plan.Frame {
	for _, bound := range []*plan.FrameBound{&f.Start, &f.End} {
		if bound.Offset != nil {
			bound.Offset = copyOf(bound.Offset)
		}
	}
	return f
}

// rangeOffsets lists, for each type of sort key, the types that its distances may have.
var rangeOffsets = map[types.OID][]types.OID{
	types.Int2:        {types.Int2, types.Int4, types.Int8},
	types.Int4:        {types.Int4, types.Int2, types.Int8},
	types.Int8:        {types.Int8},
	types.Float4:      {types.Float8},
	types.Float8:      {types.Float8},
	types.Numeric:     {types.Numeric},
	types.Date:        {types.Interval},
	types.Time:        {types.Interval},
	types.Timestamp:   {types.Interval},
	types.Timestamptz: {types.Interval},
	types.Interval:    {types.Interval},
}

func (b *binder) rangeOffsetType(key types.Type, offset operand) (types.Type, error) {
	const refusal = "RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s"
	candidates := rangeOffsets[key.OID]
	switch {
	case candidates == nil:
		return key, b.errorAt(offset.at(), pgerr.FeatureNotSupported, refusal, typeLabel(key))
	case slices.Contains(candidates, offset.typ().OID):
		return offset.typ().OID.Type(), nil
	case functions.CanCoerce(offset.typ(), candidates[0].Type(), functions.Implicit):
		return candidates[0].Type(), nil
	}
	return key, b.errorAt(offset.at(), pgerr.FeatureNotSupported, refusal+" and offset type %s", typeLabel(key), typeLabel(offset.typ())).
		WithHint("Cast the offset value to an appropriate type.")
}
