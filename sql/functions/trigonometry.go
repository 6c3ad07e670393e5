package functions

import (
	"math"

	"fedproxy/sql/functions/libm"
	"fedproxy/sql/pgerr"
	"fedproxy/sql/types"
)

func init() {
	beyondOne := func(x float64) bool { return math.Abs(x) > 1 }
	define("sin", partial(libm.Sin, isInf))
	define("cos", partial(libm.Cos, isInf))
	define("tan", partial(libm.Tan, isInf))
	define("cot", partial(func(x float64) float64 { return 1 / libm.Tan(x) }, isInf))
	define("asin", partial(libm.Asin, beyondOne))
	define("acos", partial(libm.Acos, beyondOne))
	define("atan", mapFloat(libm.Atan))
	define("atan2", total(func(a []types.Value) types.Value { return types.NewFloat(libm.Atan2(a[0].Float(), a[1].Float())) }))
	define("sinh", mapFloat(libm.Sinh))
	define("cosh", mapFloat(libm.Cosh))
	define("tanh", mapFloat(libm.Tanh))
	define("asinh", mapFloat(libm.Asinh))
	define("acosh", partial(libm.Acosh, func(x float64) bool { return x < 1 }))
	define("atanh", partial(libm.Atanh, beyondOne))

	define("sind", partial(sinDegrees, isInf))
	define("cosd", partial(cosDegrees, isInf))
	define("tand", partial(func(x float64) float64 { return ratioDegrees(x, quadrantSin, quadrantCos) }, isInf))
	define("cotd", partial(func(x float64) float64 { return ratioDegrees(x, quadrantCos, quadrantSin) }, isInf))
	define("asind", partial(asinDegrees, beyondOne))
	define("acosd", partial(acosDegrees, beyondOne))
	define("atand", mapFloat(func(x float64) float64 { return libm.Atan(x) / libm.Atan(1) * 45 }))
	define("atan2d", total(func(a []types.Value) types.Value {
		return types.NewFloat(libm.Atan2(a[0].Float(), a[1].Float()) / libm.Atan(1) * 45)
	}))
}

func partial(f func(float64) float64, undefined func(float64) bool) Scalar {
	return unaryFloat(func(_ *Call, x float64) (types.Value, error) {
		if undefined(x) {
			return types.Null, pgerr.New(pgerr.NumericValueOutOfRange, "input is out of range")
		}
		return types.NewFloat(f(x)), nil
	})
}

// The functions in degrees are scaled so that 30, 45, 60 and 90 give exact results.

func sinTo30(x float64) float64 {
	return libm.Sin(x*radiansPerDegree) / libm.Sin(inRadians(30)) / 2
}

func cosTo60(x float64) float64 {
	return 1 - (1-libm.Cos(x*radiansPerDegree))/(1-libm.Cos(inRadians(60)))/2
}

// inRadians multiplies at run time, since Go would compute with constants more exactly.
func inRadians(degrees float64) float64 { return degrees * radiansPerDegree }

func quadrantSin(x float64) float64 {
	if x <= 30 {
		return sinTo30(x)
	}
	return cosTo60(90 - x)
}

func quadrantCos(x float64) float64 {
	if x <= 60 {
		return cosTo60(x)
	}
	return sinTo30(90 - x)
}

// firstQuadrant mirrors an angle into 0 to 90 degrees, and gives the signs of its sine and cosine.
func firstQuadrant(x float64) (angle, sinSign, cosSign float64) {
	angle, sinSign, cosSign = math.Mod(x, 360), 1, 1
	if angle < 0 {
		angle, sinSign = -angle, -sinSign
	}
	if angle > 180 {
		angle, sinSign = 360-angle, -sinSign
	}
	if angle > 90 {
		angle, cosSign = 180-angle, -1
	}
	return angle, sinSign, cosSign
}

func sinDegrees(x float64) float64 {
	angle, sign, _ := firstQuadrant(x)
	return sign * quadrantSin(angle)
}

func cosDegrees(x float64) float64 {
	angle, _, sign := firstQuadrant(x)
	return sign * quadrantCos(angle)
}

func ratioDegrees(x float64, above, below func(float64) float64) float64 {
	angle, sinSign, cosSign := firstQuadrant(x)
	if ratio := above(angle) / below(angle) / (above(45) / below(45)); ratio != 0 {
		return sinSign * cosSign * ratio
	}
	return 0
}

func asinDegrees(x float64) float64 {
	switch {
	case x < 0:
		return -asinDegrees(-x)
	case x <= 0.5:
		return libm.Asin(x) / libm.Asin(0.5) * 30
	}
	return 90 - float64(libm.Acos(x)/libm.Acos(0.5)*60)
}

func acosDegrees(x float64) float64 {
	switch {
	case x < 0:
		return 90 + asinDegrees(-x)
	case x <= 0.5:
		return 90 - asinDegrees(x)
	}
	return libm.Acos(x) / libm.Acos(0.5) * 60
}
