import java.io.*;
import java.net.*;

/** One visitor of a web server, who keeps the session cookie. */
final class Browser {
    final int port;
    String cookie;

    Browser(int port) { this.port = port; }

    void get(String path, int expectedStatus) throws IOException {
        URL url = URI.create("http://" + Load.HOST + ":" + port + path).toURL();
        HttpURLConnection http = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
        http.setInstanceFollowRedirects(false);
        http.setReadTimeout(60_000);
        if (cookie != null) http.setRequestProperty("Cookie", cookie);
        int status = http.getResponseCode();
        if (status != expectedStatus) throw new IOException(path + " gave status " + status);
        String given = http.getHeaderField("Set-Cookie");
        if (given != null) cookie = given.split(";")[0];
        try (InputStream body = status < 400 ? http.getInputStream() : http.getErrorStream()) {
            if (body != null) body.readAllBytes();
        }
    }
}
