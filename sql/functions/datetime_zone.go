package functions

import (
	"fedproxy/sql/types"
	"fedproxy/sql/types/datetime"
)

func init() {
	for name, f := range map[string]func(*Call, datetime.Region, types.Value) (types.Value, error){
		"timestamp": instantInRegion, "timestamptz": localInRegion, "timetz": clockInRegion,
	} {
		for kind, findRegion := range map[string]func(*Call, types.Value) (datetime.Region, error){
			"text": regionByName, "interval": regionByOffset,
		} {
			define("timezone("+kind+", "+name+")", func(c *Call, args []types.Value) (types.Value, error) {
				if !args[1].Timestamp().IsFinite() {
					return args[1], nil
				}
				region, err := findRegion(c, args[0])
				if err != nil {
					return types.Null, err
				}
				return f(c, region, args[1])
			})
		}
	}
}

func regionByName(c *Call, name types.Value) (datetime.Region, error) {
	return Cached(c, name.Str(), datetime.FindRegion)
}

func regionByOffset(_ *Call, offset types.Value) (datetime.Region, error) {
	span := offset.Span()
	if span.Months != 0 || span.Days != 0 {
		return datetime.Region{}, invalidParameter(`interval time zone "%s" must not include months or days`, span.AppendText(nil))
	}
	return datetime.FixedRegion(int(int32(span.Micros / datetime.Second))), nil
}

func instantInRegion(_ *Call, region datetime.Region, v types.Value) (types.Value, error) {
	days, clock := v.Timestamp().Split(nil)
	return newTemporal(region.Combine(days, clock.Time))
}

func localInRegion(_ *Call, region datetime.Region, v types.Value) (types.Value, error) {
	return newTemporal(datetime.NewTimestamp(v.Int() + int64(region.Offset(v.Timestamp()))*datetime.Second))
}

// clockInRegion takes the offset that the region has now.
func clockInRegion(c *Call, region datetime.Region, v types.Value) (types.Value, error) {
	offset := region.Offset(timestampOf(c.Env.Format.Now))
	clock := datetime.Time(v.TimeTZ().UTC()).Add(int64(offset) * datetime.Second)
	return types.NewTimeTZ(datetime.TimeTZ{Time: clock, Offset: offset}), nil
}
