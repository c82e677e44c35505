import java.sql.*;
import java.util.*;

public class Client {
    static final int ORDERS = 2000;
    /** H2's driver would close a connection that the collector finds. */
    static final List<Connection> forgotten = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        Load load = new Load(args);
        String url = "jdbc:h2:tcp://" + Load.HOST + ":" + load.port + "/./shop";
        Connection db = DriverManager.getConnection(url);
        execute(db, "create table orders(id int primary key, customer int, note varchar)");
        execute(db, "create index on orders(customer)");
        execute(db, "insert into orders select x, mod(x, 200), repeat('n', 100) from system_range(0, " + (ORDERS - 1) + ")");
        PreparedStatement add = db.prepareStatement("insert into orders values(?, ?, repeat('n', 100))");
        load.run(20, n -> {
            add.setInt(1, ORDERS + n);
            add.setInt(2, load.popular(200));
            add.execute();
            execute(db, "delete from orders where id = " + n);
            String report = "select id, note from orders where customer = " + load.random.nextInt(200);
            switch (load.scenario) {
                case "orders" -> execute(db, report);
                case "reports" -> {
                    if (n % 4 != 0) return;
                    try (Connection own = DriverManager.getConnection(url)) {
                        execute(own, "create local temporary table report as " + report);
                    }
                }
                case "open_connections" -> {
                    if (n % 4 != 0) return;
                    Connection own = DriverManager.getConnection(url);
                    execute(own, report);
                    if (load.random.nextInt(3) == 0) forgotten.add(own);
                    else own.close();
                }
                case "temporary_tables" -> {
                    if (n % 4 == 0) execute(db, "create local temporary table report_" + n + " as " + report);
                }
                default -> throw new IllegalArgumentException(load.scenario);
            }
        });
    }

    static void execute(Connection db, String sql) throws SQLException {
        try (Statement statement = db.createStatement()) {
            statement.execute(sql);
        }
    }
}
