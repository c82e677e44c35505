import java.util.*;

final class Ticket { final long[] stamps = new long[4]; }

final class Tenant {
    final Ticket ticket = new Ticket();
    final byte[] settings = new byte[4096];
}

final class App {
    final List<Ticket> tickets = new ArrayList<>();

    void tick(int t) {
        for (int i = 0; i < 3; i++) {
            Tenant tenant = new Tenant();
            String key = "tenant." + t + "." + i;
            System.getProperties().put(key, tenant);
            tickets.add(tenant.ticket);
            if (Main.VARIANT == 0) continue;
            System.getProperties().remove(key);
            tickets.remove(tenant.ticket);
        }
    }
}
