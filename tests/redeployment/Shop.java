import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.*;
import java.io.IOException;
import java.util.*;

/** A web application whose shutdown hook outlives it, and so keeps each deployment's class loader. */
@WebServlet(urlPatterns = "/*", loadOnStartup = 1)
public class Shop extends HttpServlet {
    static final List<String> CATALOGUE = new ArrayList<>();
    final String deployment = UUID.randomUUID().toString();
    final Thread farewell = new Thread(CATALOGUE::clear);

    @Override public void init() {
        for (int i = 0; i < 10_000; i++) CATALOGUE.add("article number " + i);
        Runtime.getRuntime().addShutdownHook(farewell);
    }

    @Override public void destroy() {
        if (Boolean.getBoolean("repaired")) Runtime.getRuntime().removeShutdownHook(farewell);
    }

    @Override protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setHeader("Deployment", deployment);
        response.getWriter().println(String.join("\n", CATALOGUE).toUpperCase().length());
    }
}
