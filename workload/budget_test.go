package workload

import "testing"

func TestShareCountsAgainstItsParent(t *testing.T) {
	whole := NewBudget(100)
	a, b := whole.Share(0.6), whole.Share(0.6)
	if a.TryReserve(61) {
		t.Error("reserved more than the share")
	}
	if !a.TryReserve(60) {
		t.Error("could not reserve the whole share")
	}
	if b.TryReserve(41) {
		t.Error("reserved more than the parent has left")
	}
	b.Reserve(50)
	if whole.Used() != 110 || b.Used() != 50 {
		t.Errorf("used %d and %d, want 110 and 50", whole.Used(), b.Used())
	}
	a.Release(60)
	b.Release(50)
	if whole.Used() != 0 {
		t.Errorf("%d bytes are left reserved", whole.Used())
	}
}
