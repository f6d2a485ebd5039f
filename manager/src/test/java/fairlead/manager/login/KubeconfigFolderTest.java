package fairlead.manager.login;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KubeconfigFolderTest {
    @TempDir
    private Path home;

    private Path root;

    @BeforeEach
    void fillTheFolder() throws IOException {
        root = Files.createDirectory(home.resolve("configs"));
        Files.writeString(Files.createDirectory(root.resolve("..1")).resolve("west"), "inside");
        Files.createSymbolicLink(root.resolve("west"), Path.of("..1/west"));
        Path other = Files.createDirectory(home.resolve("configs-other"));
        Files.createSymbolicLink(root.resolve("file-link"), Files.writeString(other.resolve("west"), "outside"));
        Files.createSymbolicLink(root.resolve("folder-link"), other);
        Files.createSymbolicLink(root.resolve("loop"), Path.of("loop"));
    }

    @Test
    void followsLinksWithinTheFolderEvenIfThatIsALinkItself() throws IOException {
        Path alias = Files.createSymbolicLink(home.resolve("alias"), root);

        assertThat(new KubeconfigFolder(alias).read(alias + "/west").found())
                .contains(new KubeconfigSource.Fixed("File " + alias + "/west", Secrets.encode("inside")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ROOT-other/west             | is not in
            ROOT-other/absent           | is not in
            ROOT/../configs-other/west  | is not in
            west                        | is not in
            ROOT/file-link              | leads out of
            ROOT/folder-link/west       | leads out of
            ROOT/absent                 | does not exist
            ROOT/..1                    | is not a regular file
            ROOT/loop                   | cannot be read
            ROOT/aNULb                  | cannot be read
            """)
    void readsNothingElse(String location, String cause) {
        var read = new KubeconfigFolder(root).read(location.replace("NUL", "\0").replace("ROOT", root.toString()));

        assertThat(read.fault().orElseThrow().message()).contains(cause);
    }
}
