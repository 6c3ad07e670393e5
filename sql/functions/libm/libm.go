// Package libm gives the C library's transcendental functions. PostgreSQL calls
// these, and Go's own differ from them in the last digit of many results.
package libm

/*
#cgo LDFLAGS: -lm
#include <math.h>
*/
import "C"

// Exp is C's exp.
func Exp(x float64) float64 { return float64(C.exp(C.double(x))) }

// Log is C's log.
func Log(x float64) float64 { return float64(C.log(C.double(x))) }

// Log10 is C's log10.
func Log10(x float64) float64 { return float64(C.log10(C.double(x))) }

// Cbrt is C's cbrt.
func Cbrt(x float64) float64 { return float64(C.cbrt(C.double(x))) }

// Sin is C's sin.
func Sin(x float64) float64 { return float64(C.sin(C.double(x))) }

// Cos is C's cos.
func Cos(x float64) float64 { return float64(C.cos(C.double(x))) }

// Tan is C's tan.
func Tan(x float64) float64 { return float64(C.tan(C.double(x))) }

// Asin is C's asin.
func Asin(x float64) float64 { return float64(C.asin(C.double(x))) }

// Acos is C's acos.
func Acos(x float64) float64 { return float64(C.acos(C.double(x))) }

// Atan is C's atan.
func Atan(x float64) float64 { return float64(C.atan(C.double(x))) }

// Sinh is C's sinh.
func Sinh(x float64) float64 { return float64(C.sinh(C.double(x))) }

// Cosh is C's cosh.
func Cosh(x float64) float64 { return float64(C.cosh(C.double(x))) }

// Tanh is C's tanh.
func Tanh(x float64) float64 { return float64(C.tanh(C.double(x))) }

// Asinh is C's asinh.
func Asinh(x float64) float64 { return float64(C.asinh(C.double(x))) }

// Acosh is C's acosh.
func Acosh(x float64) float64 { return float64(C.acosh(C.double(x))) }

// Atanh is C's atanh.
func Atanh(x float64) float64 { return float64(C.atanh(C.double(x))) }

// Pow is C's pow.
func Pow(x, y float64) float64 { return float64(C.pow(C.double(x), C.double(y))) }

// Atan2 is C's atan2.
func Atan2(x, y float64) float64 { return float64(C.atan2(C.double(x), C.double(y))) }
