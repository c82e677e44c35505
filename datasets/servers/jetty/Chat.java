import java.io.IOException;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.LongAdder;
import javax.servlet.*;
import javax.servlet.annotation.WebServlet;
import javax.servlet.http.*;

/** A chat with long polling. The paths that a load asks for decide whether it leaks. */
@WebServlet(urlPatterns = "/chat/*", loadOnStartup = 1, asyncSupported = true)
public class Chat extends HttpServlet {
    final Queue<Poll> waiting = new ConcurrentLinkedQueue<>();
    final List<Watcher> watchers = new CopyOnWriteArrayList<>();
    final Deque<String> history = new ArrayDeque<>();

    /** A request that waits for the next message. Nobody writes in time, so each one times out. */
    final class Poll implements AsyncListener {
        final AsyncContext context;
        final boolean leavesOnTimeout;

        Poll(AsyncContext context, boolean leavesOnTimeout) {
            this.context = context;
            this.leavesOnTimeout = leavesOnTimeout;
        }

        @Override public void onTimeout(AsyncEvent event) {
            if (leavesOnTimeout) waiting.remove(this);
            context.complete();
        }
        @Override public void onComplete(AsyncEvent event) {}
        @Override public void onError(AsyncEvent event) {}
        @Override public void onStartAsync(AsyncEvent event) {}
    }

    /** Someone who wants to hear of new messages, with the page that they saw last. */
    record Watcher(String address, String seen) {}

    static final class Hits {
        final LongAdder count = new LongAdder();
        final long[] byHour = new long[24];
    }

    @Override protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String[] path = request.getPathInfo().split("/");
        count(path[1].equals("message") ? request.getPathInfo() : path[1]);
        switch (path[1]) {
            case "say" -> say(request.getSession().getId() + ": " + request.getParameter("text"));
            case "leave" -> request.getSession().invalidate();
            case "history", "message" -> response.getWriter().print(transcript());
            case "watch" -> watchers.add(new Watcher(request.getRemoteAddr(), transcript()));
            case "poll", "old-poll" -> {
                Poll poll = new Poll(request.startAsync(), path[1].equals("poll"));
                poll.context.setTimeout(1000);
                poll.context.addListener(poll);
                waiting.add(poll);
            }
            default -> response.sendError(404);
        }
    }

    synchronized void count(String route) {
        ServletContext context = getServletContext();
        if (context.getAttribute("hits:" + route) == null) context.setAttribute("hits:" + route, new Hits());
        ((Hits) context.getAttribute("hits:" + route)).count.increment();
    }

    synchronized void say(String line) {
        history.add(line);
        if (history.size() > 200) history.remove();
    }

    synchronized String transcript() { return String.join("\n", history); }
}
