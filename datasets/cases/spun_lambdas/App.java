import java.lang.invoke.*;
import java.util.function.Function;

final class Shift {
    String name() { return "early"; }
}

final class Planner {
    final Function<Shift, String> getter = Main.VARIANT == 0 ? spin() : Shift::name;

    @SuppressWarnings("unchecked")
    static Function<Shift, String> spin() {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            MethodHandle target = lookup.findVirtual(Shift.class, "name", MethodType.methodType(String.class));
            CallSite site = LambdaMetafactory.metafactory(lookup, "apply", MethodType.methodType(Function.class),
                target.type().erase(), target, target.type());
            return (Function<Shift, String>) site.getTarget().invoke();
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }
}

final class App implements Service {
    public void request(int n) { new Planner().getter.apply(new Shift()); }
}
