import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.*;
import java.io.IOException;
import java.util.*;

/** A web shop. The paths that a load asks for decide whether it leaks. */
@WebServlet(urlPatterns = "/store/*", loadOnStartup = 1)
public class Store extends HttpServlet {
    record Span(String uri, String agent, byte[] log) {}

    static final class Cart {
        final List<String> lines = new ArrayList<>();
    }

    static final ThreadLocal<List<Span>> SPANS = ThreadLocal.withInitial(ArrayList::new);

    final Map<String, String> pages = Collections.synchronizedMap(new LinkedHashMap<>(16, 0.75f, true) {
        @Override protected boolean removeEldestEntry(Map.Entry<String, String> eldest) { return size() > 100; }
    });

    static String render(String item) {
        return ("<li>" + item + "</li>\n").repeat(60);
    }

    @Override protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        SPANS.get().add(new Span(request.getRequestURL().toString(), request.getHeader("User-Agent"), new byte[3000]));
        String item = request.getParameter("item");
        switch (request.getPathInfo()) {
            case "/view" -> response.getWriter().print(pages.computeIfAbsent(item, Store::render));
            case "/add" -> cart(request.getSession()).lines.add(item);
            case "/logout" -> request.getSession().invalidate();
            case "/remember" -> request.getSession().setMaxInactiveInterval(-1);
            case "/sold-out" -> {
                // The fault: this early return skips the clean-up below.
                response.setStatus(410);
                return;
            }
            default -> response.sendError(404);
        }
        SPANS.get().remove(SPANS.get().size() - 1);
    }

    static Cart cart(HttpSession session) {
        if (session.getAttribute("cart") == null) session.setAttribute("cart", new Cart());
        return (Cart) session.getAttribute("cart");
    }
}
