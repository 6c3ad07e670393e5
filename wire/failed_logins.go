package wire

import (
	"hash/maphash"
	"maps"
	"net/netip"
	"sync"
	"time"

	"fedproxy/sql/pgerr"
)

const failedLoginWindow = time.Minute

// loginKey has the user as well as the host, so that one wrong password in a
// BI server does not lock out everyone else who works through it.
type loginKey struct {
	host netip.Addr
	user string
}

// failedLogins slows down the guessing of passwords.
type failedLogins struct {
	limit int
	seed  maphash.Seed

	mu sync.Mutex
	// recent is keyed by a hash, so that long names take no room.
	recent map[uint64]failureCount
	swept  time.Time
}

type failureCount struct {
	since time.Time
	count int
}

func (f failureCount) expired(now time.Time) bool { return now.Sub(f.since) >= failedLoginWindow }

func newFailedLogins(limit int) *failedLogins {
	return &failedLogins{limit: limit, seed: maphash.MakeSeed(), recent: map[uint64]failureCount{}}
}

// judge returns the error for a login attempt, or nil to admit it. Past the
// limit the answer does not depend on the password.
func (f *failedLogins) judge(key loginKey, valid bool, now time.Time) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if now.Sub(f.swept) >= failedLoginWindow {
		maps.DeleteFunc(f.recent, func(_ uint64, c failureCount) bool { return c.expired(now) })
		f.swept = now
	}
	hash := maphash.Comparable(f.seed, key)
	failures := f.recent[hash]
	if failures.expired(now) {
		failures = failureCount{since: now}
	}
	switch {
	case failures.count >= f.limit:
		return pgerr.New(pgerr.InvalidAuthorizationSpecification, `too many failed logins for user "%s"`, key.user).
			WithHint("Try again in a minute.")
	case valid:
		return nil
	}
	failures.count++
	f.recent[hash] = failures
	return pgerr.New(pgerr.InvalidPassword, `password authentication failed for user "%s"`, key.user)
}
