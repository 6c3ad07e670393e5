package mount

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"
	"sync"

	"fedproxy/sql/types"
)

// The OIDs of named objects lie above those of PostgreSQL's own objects and of
// roles, and below those that connectors give to enums.
const (
	firstOID = 1 << 20
	oidCount = 1<<30 - firstOID
)

// OIDs gives objects their OIDs. An OID is a hash of the object's name, so it
// survives a restart with nothing stored. Of two names with one hash, the later
// to be seen takes the next free number. The zero value is ready for use.
type OIDs struct {
	mu sync.Mutex
	// owners holds the longer hash of the name that has each OID.
	owners map[types.OID]uint64
}

// For returns the OID of the object with this name, whose first part says what it is.
func (o *OIDs) For(name ...string) types.OID {
	sum := sha256.Sum256([]byte(strings.Join(name, "\x00")))
	hash := binary.BigEndian.Uint64(sum[:])
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.owners == nil {
		o.owners = map[types.OID]uint64{}
	}
	for slot := hash; ; slot++ {
		oid := types.OID(firstOID + slot%oidCount)
		if owner, taken := o.owners[oid]; !taken || owner == hash {
			o.owners[oid] = hash
			return oid
		}
	}
}
