package plan

// Frame is the rows that a window call sees. The default is DefaultFrame.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
	Exclude    FrameExclusion
}

// DefaultFrame is the frame of a window that names none.
var DefaultFrame = Frame{End: FrameBound{Kind: CurrentRow}}

// FrameUnit is what a frame's offsets count.
type FrameUnit uint8

// The units of a frame.
const (
	FrameRange FrameUnit = iota
	FrameRows
	FrameGroups
)

// FrameBound is one end of a frame. Only Preceding and Following have an Offset.
type FrameBound struct {
	Kind   BoundKind
	Offset Expr
}

// BoundKind places a FrameBound.
type BoundKind uint8

// The places of a bound.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// FrameExclusion is a frame's EXCLUDE clause.
type FrameExclusion uint8

// The exclusions.
const (
	ExcludeNothing FrameExclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)
