import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** Loads standard input into the table t through JDBC, and exports it to standard output. */
public class RoundTrip {
    public static void main(String[] args) throws Exception {
        try (Connection connection = DriverManager.getConnection(System.getenv("JDBC_URL"))) {
            CopyManager copy = connection.unwrap(PGConnection.class).getCopyAPI();
            report(connection, copy.copyIn("COPY t FROM STDIN (FORMAT simd_csv)", System.in));
            report(connection, copy.copyOut("COPY t TO STDOUT (FORMAT simd_csv)", System.out));
            System.out.flush();
        }
    }

    private static void report(Connection connection, long rows) throws Exception {
        ResultSet last =
            connection.createStatement().executeQuery("SELECT handled FROM simdcopy_last_copy()");
        last.next();
        System.err.println("rows " + rows + ", handled " + last.getBoolean(1));
    }
}
