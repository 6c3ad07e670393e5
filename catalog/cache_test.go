package catalog_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on synctest's clock, which moves only while everything waits.

func TestMetadataIsReadOnceAndOnlyWhenNeeded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crm, shop := newFake("main.a", "main.b", "sales.c"), newFake("main.d")
		c := mountFakes(t, map[string]*fake{"crm": crm, "shop": shop})
		var group sync.WaitGroup
		for range 20 {
			group.Go(func() {
				if table, err := lookUp(t, c, admin(), "crm.a"); err != nil || table.Stats.Rows != 7 {
					t.Errorf("got %+v, %v", table, err)
				}
			})
		}
		group.Wait()
		for what, want := range map[string]int{"schemas": 1, "main": 1, "statistics of a": 1, "statistics of b": 0, "sales": 0} {
			if got := crm.count(what); got != want {
				t.Errorf("%s was read %d times, want %d", what, got, want)
			}
		}
		if shop.count("schemas") != 0 {
			t.Error("another source was asked")
		}
	})
}

func TestCacheHeals(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crm := newFake("main.a", "main.b", "main.c")
		c := mountFakes(t, map[string]*fake{"crm": crm})
		change := func(edit func()) {
			time.Sleep(time.Millisecond)
			crm.change(edit)
		}
		expect(t, c, admin(), "crm.new", "42P01")
		change(func() { crm.tables["main"], crm.tables["more"] = []string{"a", "b", "c", "new"}, []string{"t"} })
		expect(t, c, admin(), "crm.new", "crm:main.new")
		expect(t, c, admin(), "crm_more.t", "crm:more.t")

		change(func() { crm.tables["main"] = []string{"a", "b"} })
		expect(t, c, admin(), "crm.c", "crm:main.c")
		c.Invalidate("crm")
		expect(t, c, admin(), "crm.c", "42P01")

		change(func() { crm.tables["main"] = []string{"a"} })
		view := c.For(t.Context(), admin())
		view.Refresh()
		if _, err := view.Table(t.Context(), []string{"crm", "b"}); err == nil {
			t.Error("a refreshed view has a dropped table")
		}

		change(func() { crm.tables["main"] = nil })
		time.Sleep(time.Minute)
		expect(t, c, admin(), "crm.a", "42P01")
	})
}

func TestMissesAreRateLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crm := newFake()
		c := mountFakes(t, map[string]*fake{"crm": crm})
		var group sync.WaitGroup
		for range 1000 {
			time.Sleep(time.Millisecond)
			group.Go(func() { expect(t, c, admin(), "crm.typo", "42P01") })
		}
		group.Wait()
		if reads := crm.count("main"); reads > 110 {
			t.Errorf("a thousand misses in a second read the schema %d times", reads)
		}
	})
}

func TestNoNameFallsThroughASourceThatIsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crm := newFake("main.leads")
		crm.down = true
		c := mountFakes(t, map[string]*fake{"crm": crm, "shop": newFake("main.orders")})
		expect(t, c, admin("crm", "shop"), "orders", "08006")
		expect(t, c, admin("shop", "crm"), "orders", "shop:main.orders")

		crm.change(func() { crm.down = false })
		expect(t, c, admin("crm", "shop"), "orders", "shop:main.orders")

		crm.change(func() { crm.down = true })
		time.Sleep(time.Minute)
		expect(t, c, admin("crm", "shop"), "orders", "08006")
	})
}

func TestStalledSourceHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crm := newFake("main.leads")
		crm.stalled = true
		c := mountFakes(t, map[string]*fake{"crm": crm, "shop": newFake("main.orders")})
		within := func(limit time.Duration, name, want string) {
			start := time.Now()
			if expect(t, c, admin("shop", "crm"), name, want); time.Since(start) > limit {
				t.Errorf("%s took %v", name, time.Since(start))
			}
		}
		within(0, "orders", "shop:main.orders")
		within(3*time.Second, "shop.typo", "42P01")
		within(50*time.Millisecond, "shop.typo", "42P01")

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := c.For(ctx, admin()).Table(ctx, []string{"crm", "leads"}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a cancelled look-up ended with %v", err)
		}
	})
}
