package fairlead.cli.command.jobs;

import fairlead.api.Json;
import fairlead.api.Yaml;
import fairlead.cli.client.CommandException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads what {@code -f} names. */
final class ManifestFiles {
    private static final String STANDARD_INPUT = "-";

    private ManifestFiles() {}

    /** Every object in the file, with lists unpacked. There is at least one. */
    static List<ObjectNode> read(String file) {
        String subject = file.equals(STANDARD_INPUT) ? "standard input" : file;
        List<ObjectNode> objects = new ArrayList<>();
        List<JsonNode> documents = Yaml.readAll(bytes(file), subject);
        for (int i = 0; i < documents.size(); i++) {
            unpack(documents.get(i), "document %d of %s".formatted(i + 1, subject), objects);
        }
        if (objects.isEmpty()) {
            throw new CommandException("%s holds no object. Check that it is the right file.".formatted(subject));
        }
        return objects;
    }

    private static void unpack(JsonNode node, String where, List<ObjectNode> objects) {
        String kind = Json.text(node.path("kind"));
        if (node.isArray() || (kind.endsWith("List") && node.has("items"))) {
            JsonNode items = node.isArray() ? node : node.path("items");
            for (int i = 0; i < items.size(); i++) {
                // An API server's own lists leave out what their items are.
                if (items.path(i) instanceof ObjectNode item && !item.has("kind") && !node.isArray()) {
                    item.put("kind", kind.replaceFirst("List$", "")).set("apiVersion", node.get("apiVersion"));
                }
                unpack(items.path(i), "item %d in %s".formatted(i + 1, where), objects);
            }
        } else if (node instanceof ObjectNode object
                && !kind.isEmpty()
                && !Json.text(node.path("apiVersion")).isEmpty()) {
            objects.add(object);
        } else {
            throw new CommandException(
                    "%s is not a Kubernetes object. Give it an apiVersion and a kind.".formatted(where));
        }
    }

    /** Reads one byte past the limit, so that the YAML reader notices a file that is too large. */
    private static byte[] bytes(String file) {
        try {
            if (file.equals(STANDARD_INPUT)) {
                return System.in.readNBytes(Yaml.MAX_BYTES + 1);
            }
            try (InputStream in = Files.newInputStream(Path.of(file))) {
                return in.readNBytes(Yaml.MAX_BYTES + 1);
            }
        } catch (IOException | InvalidPathException e) {
            throw new CommandException(
                    "%s is not a readable file. Check the path and its permissions.".formatted(file));
        }
    }
}
