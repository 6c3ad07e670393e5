package catalog_test

import (
	"strings"
	"testing"

	"fedproxy/sql/pgerr"
)

func TestNames(t *testing.T) {
	shop := newFake("main.Orders", "Old.items")
	shop.folds = true
	long := strings.Repeat("x", 63)
	c := mountFakes(t, map[string]*fake{
		"crm":    newFake("main.orders", "main.pg_class", "sales.leads", "Upper.t", "eu.t", long+".t"),
		"crm_eu": newFake("main.t"),
		"shop":   shop,
	})
	for _, test := range []struct{ path, name, want string }{
		{"", "crm.orders", "crm:main.orders"},
		{"", "crm_sales.leads", "crm:sales.leads"},
		{"", "crm.sales.leads", "crm:sales.leads"},
		{"", "crm.main.orders", "crm:main.orders"},
		{"", "fedproxy.crm_sales.leads", "crm:sales.leads"},
		{"", "crm_Upper.t", "crm:Upper.t"},
		{"", "crm_upper.t", "42P01"},
		{"", "shop.orders", "shop:main.Orders"},
		{"", "shop.Orders", "shop:main.Orders"},
		{"", "shop_old.items", "shop:Old.items"},
		{"", "shop.old.items", "shop:Old.items"},
		{"", ("crm_" + long)[:63] + ".t", "crm:" + long + ".t"},
		{"", "crm_eu.t", "42P06"},
		{"", "crm.eu.t", "crm:eu.t"},
		{"", "crm_eu.main.t", "crm_eu:main.t"},
		{"", "crm_main.orders", "42P01"},
		{"", "nowhere.orders", "42P01"},
		{"", "other.crm.orders", "0A000"},
		{"", "a.b.c.d", "42601"},
		{"", "orders", "42P01"},
		{"admin public crm shop", "orders", "crm:main.orders"},
		{"crm_sales shop crm", "orders", "shop:main.Orders"},
		{"crm", "pg_class", "pg_catalog:pg_catalog.pg_class"},
		{"crm pg_catalog", "pg_class", "crm:main.pg_class"},
		{"", "information_schema.tables", "pg_catalog:information_schema.tables"},
	} {
		expect(t, c, admin(strings.Fields(test.path)...), test.name, test.want)
	}
}

func TestHintNamesTheSchemasThatHaveTheTable(t *testing.T) {
	c := mountFakes(t, map[string]*fake{"crm": newFake("sales.orders"), "shop": newFake("main.orders")})
	for _, name := range []string{"orders", "crm.orders"} {
		_, err := lookUp(t, c, admin("public"), name)
		if hint := pgerr.From(err).Hint; hint != "Perhaps you meant crm_sales.orders or shop.orders." {
			t.Errorf("the hint for %s is %q", name, hint)
		}
	}
}

func TestOIDsDependOnNamesAlone(t *testing.T) {
	first := mountFakes(t, map[string]*fake{"crm": newFake("main.orders")})
	second := mountFakes(t, map[string]*fake{"a": newFake("main.orders"), "crm": newFake("main.new", "main.orders")})
	other, _ := lookUp(t, second, admin(), "a.orders")
	before, _ := lookUp(t, first, admin(), "crm.orders")
	after, _ := lookUp(t, second, admin(), "crm.orders")
	if before.OID != after.OID || other.OID == after.OID {
		t.Errorf("crm.orders has OIDs %d and %d, a.orders has %d", before.OID, after.OID, other.OID)
	}
}
