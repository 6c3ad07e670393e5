package functions

import (
	"time"

	"fedproxy/sql/types"
	"fedproxy/sql/types/datetime"
)

func convertDateTime(from, to types.Type) conversion {
	return func(v types.Value, f *types.Format) (types.Value, error) {
		switch from.OID {
		case types.Date:
			return newTemporal(v.Date().Timestamp(f.ZoneOf(to)))
		case types.Time:
			return castTime(v.Time(), to, f), nil
		case types.Timetz:
			return newTemporal(v.TimeTZ().Time, nil)
		case types.Interval:
			return newTemporal(datetime.Time(0).Add(v.Span().Micros), nil)
		}
		return castTimestamp(v.Timestamp(), f.ZoneOf(from), to, f)
	}
}

func castTime(clock datetime.Time, to types.Type, f *types.Format) types.Value {
	if to.OID == types.Interval {
		return types.NewSpan(types.Span{Micros: int64(clock)})
	}
	today := timestampOf(f.Now).Date(f.Zone)
	return types.NewTimeTZ(datetime.TimeTZ{Time: clock, Offset: datetime.LocalOffset(f.Zone, int64(today), clock)})
}

func castTimestamp(ts datetime.Timestamp, zone *time.Location, to types.Type, f *types.Format) (types.Value, error) {
	switch to.OID {
	case types.Date:
		return newTemporal(ts.Date(zone), nil)
	case types.Timestamp:
		return newTemporal(ts.Local(f.Zone))
	case types.Timestamptz:
		return newTemporal(ts.Instant(f.Zone))
	}
	if !ts.IsFinite() {
		return types.Null, nil
	}
	_, clock := ts.Split(zone)
	if to.OID == types.Timetz {
		return types.NewTimeTZ(clock), nil
	}
	return newTemporal(clock.Time, nil)
}
