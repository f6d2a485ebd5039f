package fairlead.api.protocol;

import fairlead.api.Digests;
import fairlead.api.InvalidInputException;
import fairlead.api.Names;
import fairlead.api.Text;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** The hashes of the tokens that a WorkerCluster accepts: one, or two while a token is being replaced. */
public record TokenHashes(List<String> hashes) {
    public static final TokenHashes NONE = new TokenHashes(List.of());

    private static final int MAX_HASHES = 2;
    private static final Pattern SHA_256 = Pattern.compile("[0-9a-f]{64}");

    public static TokenHashes of(Map<String, String> annotations) {
        String listed = annotations.getOrDefault(Names.TOKEN_HASH_ANNOTATION, "");
        return new TokenHashes(Text.items(listed.toLowerCase(Locale.ROOT)));
    }

    /** Tokens are long and random, so the hash needs no salt. */
    public static String hash(String token) {
        return Digests.sha256(token);
    }

    /** The error does not quote the annotation, since the likely mistake is to put the token itself there. */
    public void check() {
        if (hashes.size() > MAX_HASHES || !hashes.stream().allMatch(SHA_256.asMatchPredicate())) {
            throw new InvalidInputException(
                    "The annotation %s must hold the SHA-256 of a token in 64 hex digits, or two with a comma between."
                            .formatted(Names.TOKEN_HASH_ANNOTATION));
        }
    }

    /** Compares in constant time. */
    public boolean accepts(String token) {
        byte[] offered = hash(token).getBytes(StandardCharsets.UTF_8);
        boolean found = false;
        for (String hash : hashes) {
            found |= MessageDigest.isEqual(offered, hash.getBytes(StandardCharsets.UTF_8));
        }
        return found && !token.isEmpty();
    }
}
