package workload

import (
	"fmt"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// DefaultMemoryLimit returns half of the container's memory, or of the machine's outside one.
func DefaultMemoryLimit() (int64, error) {
	total, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil {
		return 0, fmt.Errorf("finding the size of memory: %w", err)
	}
	return int64(total / 2), nil
}
