package functions

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"fedproxy/sql/types"
	"fedproxy/sql/types/numeric"
)

func init() {
	define("pg_typeof", func(c *Call, _ []types.Value) (types.Value, error) { return types.NewInt(int64(c.Args[0].OID)), nil })
	define("gen_random_uuid", total(randomUUID))
	define("pg_sleep", unaryFloat(sleep))
	define("pg_sleep_for", func(c *Call, args []types.Value) (types.Value, error) {
		span := args[0].Span()
		until := time.Now().In(c.Env.Format.Zone).AddDate(0, int(span.Months), int(span.Days))
		return sleep(c, time.Until(until).Seconds()+float64(span.Micros)/1e6)
	})
	define("pg_sleep_until", func(c *Call, args []types.Value) (types.Value, error) {
		return sleep(c, (float64(args[0].Int())-float64(time.Now().UnixMicro()))/1e6)
	})
	define("pg_size_pretty(int8)", func(_ *Call, args []types.Value) (types.Value, error) {
		return prettySize(numeric.FromInt(args[0].Int()))
	})
	define("pg_size_pretty(numeric)", func(_ *Call, args []types.Value) (types.Value, error) { return prettySize(args[0].Numeric()) })
}

func randomUUID([]types.Value) types.Value {
	var id [16]byte
	_, _ = rand.Read(id[:]) // never fails
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return types.NewStr(string(id[:]))
}

func sleep(c *Call, seconds float64) (types.Value, error) {
	const longest = 1e9 // seconds; a Duration holds little more
	timer := time.NewTimer(time.Duration(max(min(seconds, longest), 0) * float64(time.Second)))
	defer timer.Stop()
	select {
	case <-timer.C:
		return types.NewStr(""), nil
	case <-c.Env.Ctx.Done():
		return types.Null, context.Cause(c.Env.Ctx)
	}
}

// prettySize picks the first unit in which the size, rounded, is below 10240.
func prettySize(size numeric.Number) (types.Value, error) {
	var k calculation
	shown, unit, limit := size, "bytes", numeric.FromInt(10<<10)
	for i, next := range [...]string{"kB", "MB", "GB", "TB", "PB"} {
		if shown.Abs().Cmp(limit) < 0 {
			break
		}
		halves := k.of(size.DivTrunc(numeric.FromInt(512 << (10 * i))))
		shown, unit = k.of(k.of(halves.Div(numeric.FromInt(2))).Round(0)), next
	}
	return types.NewStr(fmt.Sprintf("%s %s", shown, unit)), k.err
}
