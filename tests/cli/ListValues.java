import java.io.*;
import java.util.*;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/**
 * Prints, as JSON, what VisualVM's heap library reads in a dump: each string's text, each instance's primitive fields, and each
 * thread's frames with their locals. Objects go by their address. args: DUMP
 */
public class ListValues {
    static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        // Half of a surrogate pair is no JSON.
        text.codePoints().map(point -> point >= 0xd800 && point <= 0xdfff ? 0xfffd : point).forEach(point -> {
            for (char unit : Character.toChars(point))
                json.append(Character.isLetterOrDigit(unit) && unit < 128 ? String.valueOf(unit) : "\\u" + HexFormat.of().toHexDigits(unit));
        });
        return json + "\"";
    }

    /** A dump has a plus sign in a hidden class's name, where Java has a slash. */
    static String asInJava(String className) {
        return className.replace("+0x", "/0x");
    }

    /** The library leaves it to its users to decode a string. */
    static String textOf(Instance string) {
        if (!(string.getValueOfField("value") instanceof PrimitiveArrayInstance array)) return null;
        List<String> units = array.getValues();
        if (string.getValueOfField("coder") instanceof Byte coder) {
            byte[] bytes = new byte[units.size()];
            for (int i = 0; i < bytes.length; i++) bytes[i] = Byte.parseByte(units.get(i));
            return new String(bytes, java.nio.charset.Charset.forName(coder == 0 ? "ISO-8859-1" : "UTF-16LE"));
        }
        int first = string.getValueOfField("offset") instanceof Integer offset ? offset : 0;
        return String.join("", units.subList(first, string.getValueOfField("count") instanceof Integer count ? first + count : units.size()));
    }

    public static void main(String[] args) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        StringJoiner strings = new StringJoiner(","), fields = new StringJoiner(","), stacks = new StringJoiner(",");
        for (Instance string : heap.getJavaClassByName("java.lang.String").getInstances()) {
            String text = textOf(string);
            if (text != null) strings.add("\"" + string.getInstanceId() + "\":" + quoted(text));
        }
        for (Iterator<Instance> all = heap.getAllInstancesIterator(); all.hasNext(); ) {
            Instance object = all.next();
            for (FieldValue value : object.getFieldValues()) {
                if (value instanceof ObjectFieldValue) continue;
                Field field = value.getField();
                fields.add("\"" + object.getInstanceId() + " " + asInJava(field.getDeclaringClass().getName()) + "." + field.getName() + "\":" + quoted(value.getValue()));
            }
        }
        for (GCRoot root : heap.getGCRoots()) {
            if (!(root instanceof ThreadObjectGCRoot thread) || thread.getStackTrace() == null || thread.getInstance() == null) continue;
            StringJoiner frames = new StringJoiner(",", "[", "]");
            int depth = 0;
            for (StackTraceElement frame : thread.getStackTrace()) {
                Set<Long> locals = new TreeSet<>();
                for (GCRoot other : heap.getGCRoots()) {
                    if (other instanceof JavaFrameGCRoot local && local.getThreadGCRoot() == thread && local.getFrameNumber() == depth
                        || other instanceof JniLocalGCRoot jni && jni.getThreadGCRoot() == thread && jni.getFrameNumber() == depth) {
                        if (other.getInstance() != null) locals.add(other.getInstance().getInstanceId());
                    }
                }
                frames.add("[" + quoted(asInJava(frame.getClassName()) + "." + frame.getMethodName() + ":" + Math.max(frame.getLineNumber(), 0)) + "," + locals + "]");
                depth++;
            }
            if (depth > 0) stacks.add("\"" + thread.getInstance().getInstanceId() + "\":" + frames);
        }
        System.out.println("{\"strings\":{" + strings + "},\"fields\":{" + fields + "},\"stacks\":{" + stacks + "}}");
    }
}
