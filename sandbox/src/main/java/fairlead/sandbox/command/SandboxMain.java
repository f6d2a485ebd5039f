package fairlead.sandbox.command;

import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Disk;
import java.io.IOException;

/** The entry point of {@code make demo}, {@code make up} and {@code make down}. */
public final class SandboxMain {
    private SandboxMain() {}

    public static void main(String[] arguments) throws InterruptedException {
        EntryPoint.runAndExit(build -> run(String.join(" ", arguments), build));
    }

    private static int run(String command, Build build) throws IOException, InterruptedException {
        var background = new BackgroundSandbox(build.root().resolve(".sandbox"), System.out);
        switch (command) {
            case "demo" -> Demo.run(build, System.out);
            case "up" -> background.up(build);
            case "down" -> background.down();
            case BackgroundSandbox.SERVE -> new BackgroundSandbox(Disk.parent(build.root()), System.out).serve(build);
            default -> {
                System.err.printf("Unknown command \"%s\". Use demo, up or down.%n", command);
                return 2;
            }
        }
        return 0;
    }
}
