// Package datetime holds PostgreSQL's calendar: dates, times, timestamps and
// intervals, their text forms, their arithmetic and time zones.
//
// The calendar is proleptic Gregorian and counts from 1970-01-01. Text is read
// and written as under DateStyle "ISO, MDY" and IntervalStyle "postgres". A
// result out of range is an error with PostgreSQL's SQLSTATE, never a wrap.
package datetime
