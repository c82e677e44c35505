import javax.jms.*;
import org.apache.activemq.ActiveMQConnectionFactory;

public class Client {
    static Session session;
    static MessageProducer producer;

    public static void main(String[] args) throws Exception {
        Load load = new Load(args);
        Connection connection = new ActiveMQConnectionFactory("tcp://" + Load.HOST + ":" + load.port).createConnection();
        connection.start();
        session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        producer = session.createProducer(null);
        Queue orders = session.createQueue("orders");
        Topic prices = session.createTopic("prices");
        MessageConsumer warehouse = session.createConsumer(orders), ticker = session.createConsumer(prices);
        load.run(20, n -> {
            exchange(orders, warehouse, DeliveryMode.PERSISTENT, n);
            exchange(prices, ticker, DeliveryMode.NON_PERSISTENT, n);
            if (n % 4 != 0) return;
            switch (load.scenario) {
                case "orders" -> trackOrder(n).close();
                case "replies" -> awaitReply(n).delete();
                case "open_consumers" -> trackOrder(n);
                case "reply_queues" -> awaitReply(n);
                default -> throw new IllegalArgumentException(load.scenario);
            }
        });
    }

    static void exchange(Destination to, MessageConsumer consumer, int mode, int n) throws JMSException {
        Message message = session.createTextMessage(("line " + n + "\n").repeat(40));
        message.setIntProperty("number", n);
        producer.send(to, message, mode, Message.DEFAULT_PRIORITY, Message.DEFAULT_TIME_TO_LIVE);
        if (consumer.receive(60_000) == null) throw new JMSException("message " + n + " did not arrive");
    }

    /** Subscribes to the news of one order, and returns once it has come. */
    static MessageConsumer trackOrder(int n) throws JMSException {
        Topic news = session.createTopic("shipped");
        MessageConsumer consumer = session.createConsumer(news, "number = " + n);
        exchange(news, consumer, DeliveryMode.NON_PERSISTENT, n);
        return consumer;
    }

    /** Receives one reply, on a temporary queue of its own. */
    static TemporaryQueue awaitReply(int n) throws JMSException {
        TemporaryQueue replies = session.createTemporaryQueue();
        MessageConsumer consumer = session.createConsumer(replies);
        exchange(replies, consumer, DeliveryMode.NON_PERSISTENT, n);
        consumer.close();
        return replies;
    }
}
