package fairlead.cli;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.stream.Collectors.toSet;

import fairlead.cli.limits.CliLimits;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Maintains the class-data sharing archive that halves the time of a command. The launcher names the archive, and
 * while it is missing has the JVM list the classes that it loads. An empty archive means that making it failed.
 */
final class ClassArchive {

    private ClassArchive() {}

    /** Call as the command ends. Only a command that has talked to a hub has loaded a representative set of classes. */
    static void maintain(boolean representative) {
        String archive = System.getProperty("fairlead.classArchive");
        String list = System.getProperty("fairlead.classList");
        if (archive == null) {
            return;
        }
        try {
            if (list == null) {
                dropIfUseless(new File(archive));
            } else if (representative) {
                // Making the archive takes longer than the command did, so it runs in the background.
                java(ClassArchive.class.getName(), list, archive).start();
            } else {
                Files.deleteIfExists(Path.of(list));
            }
        } catch (IOException cacheUnusable) {
            // The only harm is that the next command also starts without an archive.
        }
    }

    /** Makes the archive {@code arguments[1]} from the list {@code arguments[0]}. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path list = Path.of(arguments[0]);
        Path archive = Path.of(arguments[1]);
        // Standard input ends when the command exits, and only then is the list complete.
        System.in.readAllBytes();
        try (FileChannel lock = FileChannel.open(archive.resolveSibling("lock"), CREATE, WRITE)) {
            if (lock.tryLock() != null && !Files.exists(archive)) {
                addOwnClasses(list);
                dump(list, archive);
                prune(archive);
            }
        } finally {
            Files.deleteIfExists(list);
        }
    }

    /** The JVM refuses an archive of another JDK or of other jars, and then shares no classes at all. */
    private static void dropIfUseless(File archive) throws IOException {
        boolean refused =
                archive.length() > 0 && !System.getProperty("java.vm.info", "").contains("sharing");
        if (refused || (archive.length() == 0 && isOlder(archive, CliLimits.ARCHIVE_RETRY))) {
            Files.deleteIfExists(archive.toPath());
        }
    }

    /** The list is that of one command, and the archive should serve the others too. */
    private static void addOwnClasses(Path list) throws IOException {
        Set<String> listed = Files.readAllLines(list).stream()
                .map(line -> line.split(" ", 2)[0])
                .collect(toSet());
        Path libraries = Path.of(System.getProperty("java.class.path")).resolveSibling("");
        try (var jars = Files.newDirectoryStream(libraries, "fairlead-{api,runtime,cli}-*.jar")) {
            for (Path file : jars) {
                try (var jar = new ZipFile(file.toFile())) {
                    List<String> classes = jar.stream()
                            .map(ZipEntry::getName)
                            .filter(name -> name.endsWith(".class"))
                            .map(name -> name.substring(0, name.lastIndexOf('.')))
                            .filter(name -> !listed.contains(name))
                            .toList();
                    Files.write(list, classes, APPEND);
                }
            }
        }
    }

    /** Syncs and then renames the archive, so that no command sees a partial archive, even after a power cut. */
    private static void dump(Path list, Path archive) throws IOException, InterruptedException {
        Path partial = Path.of(list + ".partial");
        String file = "-XX:SharedArchiveFile=" + partial;
        ProcessBuilder dump = java("-Xshare:dump", "-XX:SharedClassListFile=" + list, file);
        if (Runtime.version().feature() >= 25) {
            // Not -XX:AOTCache, which JDK 25 would go on using after the jars have changed.
            dump.command().add("-XX:+AOTClassLinking");
        }
        if (succeeds(dump) && succeeds(java("-Xshare:on", file, "-version"))) {
            try (FileChannel written = FileChannel.open(partial)) {
                written.force(true);
            }
        } else {
            Files.deleteIfExists(partial);
            Files.createFile(partial);
        }
        Files.move(partial, archive, ATOMIC_MOVE);
    }

    private static void prune(Path archive) throws IOException {
        try (var files = Files.newDirectoryStream(archive.resolveSibling(""), "*.jsa*")) {
            for (Path file : files) {
                // Files with another ending are lists and partial archives left by killed commands.
                if (isOlder(
                        file.toFile(),
                        file.toString().endsWith(".jsa") ? CliLimits.ARCHIVE_LIFETIME : CliLimits.ARCHIVE_RETRY)) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }

    private static boolean isOlder(File file, Duration age) {
        return System.currentTimeMillis() - file.lastModified() > age.toMillis();
    }

    private static boolean succeeds(ProcessBuilder command) throws IOException, InterruptedException {
        return command.start().waitFor() == 0;
    }

    private static ProcessBuilder java(String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command).redirectOutput(Redirect.DISCARD).redirectError(Redirect.DISCARD);
    }
}
