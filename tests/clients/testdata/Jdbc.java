import java.io.StringWriter;
import java.math.BigDecimal;
import java.sql.*;
import java.time.*;
import java.util.*;
import org.postgresql.PGConnection;

public class Jdbc {
    static final String JOIN = "SELECT o.id, c.name, o.total, o.placed FROM customers c JOIN shop.orders o ON o.customer = c.id";

    public static void main(String[] args) throws Exception {
        Properties login = new Properties();
        for (String key : List.of("user", "password", "sslmode", "sslrootcert")) {
            login.put(key, System.getenv("PG" + key.toUpperCase()));
        }
        String url = "jdbc:postgresql://%s:%s/%s".formatted(System.getenv("PGHOST"), System.getenv("PGPORT"), System.getenv("PGDATABASE"));
        try (Connection db = DriverManager.getConnection(url, login)) {
            if (args.length > 0) {
                timeColumns(db.getMetaData(), Integer.parseInt(args[0]));
                return;
            }
            metadata(db.getMetaData());
            describe(db);
            prepared(db);
            fetchInParts(db);
            session(db);
        }
    }

    /** Prints the rows and nanoseconds of each listing of all columns. */
    static void timeColumns(DatabaseMetaData meta, int runs) throws SQLException {
        for (int run = 0; run < runs; run++) {
            long start = System.nanoTime(), rows = 0;
            try (ResultSet columns = meta.getColumns(null, null, "%", "%")) {
                while (columns.next()) rows++;
            }
            show(rows, System.nanoTime() - start);
        }
    }

    static void metadata(DatabaseMetaData meta) throws SQLException {
        show(meta.getDatabaseProductName(), meta.getDatabaseMajorVersion(), meta.getUserName(), meta.getMaxColumnNameLength(),
            meta.getMaxColumnsInIndex(), meta.getDefaultTransactionIsolation(), meta.getSQLKeywords());
        print("catalogs", meta.getCatalogs(), row -> row.contains(System.getenv("PGDATABASE")));
        print("schemas", meta.getSchemas());
        print("types", meta.getTypeInfo(), row -> row.matches("\\[(_?mood|int4|numeric|text|timestamptz|_text|serial),.*"));
        print("functions", meta.getFunctions(null, "crm", "%"));
        print("procedures", meta.getProcedures(null, "crm", "%"));
        print("user types", meta.getUDTs(null, "crm", "%", null));
        for (String schema : List.of("crm", "shop")) {
            print("tables", meta.getTables(null, schema, "%", new String[] {"TABLE", "VIEW", "MATERIALIZED VIEW", "INDEX"}));
        }
        for (String name : List.of("crm.customers", "crm.notes", "crm.samples", "crm.solvent", "crm.regions", "shop.items")) {
            String schema = name.split("\\.")[0], table = name.split("\\.")[1];
            print("columns", meta.getColumns(null, schema, table, "%"));
            print("primary key", meta.getPrimaryKeys(null, schema, table));
            print("imported", meta.getImportedKeys(null, schema, table));
            print("exported", meta.getExportedKeys(null, schema, table));
            print("identifier", meta.getBestRowIdentifier(null, schema, table, 0, true));
            // The rest are sizes.
            print("indexes", meta.getIndexInfo(null, schema, table, false, true), 2, 3, 4, 6, 7, 8, 9, 10, 13);
        }
        print("privileges", meta.getTablePrivileges(null, "crm", "customers"), row -> row.contains("SELECT"));
        print("column privileges", meta.getColumnPrivileges(null, "crm", "customers", "%"), row -> row.contains("SELECT"));
    }

    static void describe(Connection db) throws SQLException {
        try (PreparedStatement query = db.prepareStatement(
                "SELECT c.*, o.total AS amount, o.total * 2 FROM customers c, shop.orders o WHERE o.placed > ? AND c.name = ? LIMIT ?")) {
            ResultSetMetaData columns = query.getMetaData();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                show(columns.getColumnLabel(i), columns.getTableName(i), columns.getColumnTypeName(i), columns.getColumnType(i),
                    columns.getPrecision(i), columns.getScale(i), columns.isNullable(i), columns.isAutoIncrement(i));
            }
            ParameterMetaData parameters = query.getParameterMetaData();
            for (int i = 1; i <= parameters.getParameterCount(); i++) show(parameters.getParameterTypeName(i));
        }
    }

    /** From its fifth run a statement is prepared at the server, and its results are binary. */
    static void prepared(Connection db) throws SQLException {
        try (PreparedStatement samples = db.prepareStatement("SELECT * FROM samples WHERE id <= ? ORDER BY id");
                PreparedStatement join = db.prepareStatement(JOIN + " WHERE o.total > ? AND o.placed < ? AND c.name <> ? AND o.id = ANY (?) ORDER BY 1");
                PreparedStatement echo = db.prepareStatement("SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, ?")) {
            Object[] values = {true, (short) 3, 1L << 60, 0.25f, new BigDecimal("-1234.5600"), new byte[] {0, -1}, new UUID(1, 2),
                LocalDate.of(2024, 2, 29), OffsetDateTime.parse("2024-01-02T03:04:05.678-07:00"), null};
            for (int run = 0; run < 7; run++) {
                samples.setInt(1, 2);
                print("samples", samples.executeQuery());
                join.setBigDecimal(1, BigDecimal.valueOf(run * 10));
                join.setTimestamp(2, Timestamp.valueOf("2024-11-01 00:00:00"));
                join.setString(3, "Ann");
                join.setArray(4, db.createArrayOf("int4", new Integer[] {1, 2, 5, 8, 12}));
                print("join", join.executeQuery());
                for (int i = 0; i < values.length; i++) echo.setObject(i + 1, values[i]);
                print("echo", echo.executeQuery());
            }
        }
    }

    static void fetchInParts(Connection db) throws SQLException {
        db.setAutoCommit(false);
        db.setReadOnly(true);
        db.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        try (Statement outer = db.createStatement(); Statement inner = db.createStatement()) {
            outer.setFetchSize(5);
            try (ResultSet orders = outer.executeQuery("SELECT id FROM shop.orders ORDER BY id")) {
                while (orders.next()) print("within", inner.executeQuery(JOIN + " WHERE o.id = " + orders.getInt(1)));
            }
            Savepoint savepoint = db.setSavepoint();
            fail(inner, "SELECT 1 / (id - 1) FROM customers");
            fail(inner, "SELECT 1");
            db.rollback(savepoint);
            outer.setMaxRows(3);
            print("first three", outer.executeQuery(JOIN + " ORDER BY 1"));
        }
        db.commit();
        db.setAutoCommit(true);
    }

    static void session(Connection db) throws Exception {
        db.setClientInfo("ApplicationName", "report");
        db.setSchema("shop");
        db.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
        show(db.isValid(60), db.getSchema(), db.getCatalog(), db.getTransactionIsolation(), db.getClientInfo("ApplicationName"));
        try (Statement statement = db.createStatement()) {
            statement.setQueryTimeout(1);
            fail(statement, "SELECT pg_sleep(60)");
            statement.setQueryTimeout(0);
            print("escapes", statement.executeQuery("SELECT {fn ucase('a')}, {fn timestampadd(SQL_TSI_DAY, 1, placed)}, {d '2024-01-02'} FROM orders WHERE id = 1"));
        }
        StringWriter csv = new StringWriter();
        show(db.unwrap(PGConnection.class).getCopyAPI().copyOut("COPY crm.customers TO STDOUT CSV", csv), csv);
    }

    static void fail(Statement statement, String sql) {
        try {
            statement.execute(sql);
        } catch (SQLException e) {
            show(sql, e.getSQLState());
            return;
        }
        throw new AssertionError(sql + " succeeded");
    }

    static void print(String title, ResultSet result, int... columns) throws SQLException {
        print(title, result, row -> true, columns);
    }

    /** Prints the rows that keep accepts. No columns means all. */
    static void print(String title, ResultSet result, java.util.function.Predicate<String> keep, int... columns) throws SQLException {
        try (result) {
            if (columns.length == 0) columns = java.util.stream.IntStream.rangeClosed(1, result.getMetaData().getColumnCount()).toArray();
            show(title);
            while (result.next()) {
                Object[] row = new Object[columns.length];
                for (int i = 0; i < row.length; i++) {
                    Object value = result.getObject(columns[i]);
                    row[i] = value instanceof Array array ? array.getArray() : value;
                }
                if (keep.test(Arrays.deepToString(row))) show(row);
            }
        }
    }

    static void show(Object... values) {
        System.out.println(Arrays.deepToString(values));
    }
}
